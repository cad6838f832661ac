// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include <lbf/inspect/inspect.h>

#include "capture/inspection.h"

#define BUCKETS (1 << 17)
#define FLOWS_MAX (1 << 19)
#define MEMORY_DEFAULT (256 << 20)
#define IDLE_SECONDS 600
#define FRAGMENT_SECONDS 60

struct entry {
	LIST_ENTRY(entry) in_bucket;
	TAILQ_ENTRY(entry) by_age;
	struct lbf_flow_key key;
	u64 seen;
	struct lbf_flow flow;
};

struct lbf_inspection {
	struct lbf_inspector inspector; /* first, for inspection_of() */
	struct lbf_inspection_options options;
	size_t flows, memory;
	u64 now, counters[LBF_NET_COUNTER_COUNT];
	struct lbf_hash_key hash_key;
	TAILQ_HEAD(, entry) by_age;
	LIST_HEAD(bucket, entry) buckets[BUCKETS];
	struct lbf_scratch scratch;
};

static struct lbf_inspection *inspection_of(struct lbf_inspector *inspector)
{
	return (struct lbf_inspection *)inspector;
}

void lbf_platform_copy(const void *source, u32 offset, void *to, u32 length)
{
	abort(); /* a frame is all head */
}

bool lbf_platform_judge(struct lbf_inspector *inspector, const struct lbf_name *name)
{
	const struct lbf_inspection_options *options = &inspection_of(inspector)->options;

	return options->judge(options->context, name);
}

/* There is no verdict to forget, and nobody to answer. */
void lbf_platform_restart(struct lbf_inspector *inspector)
{
}

void lbf_platform_refuse_quic(struct lbf_inspector *inspector,
			      const struct lbf_quic_initial *initial)
{
}

void lbf_platform_count(struct lbf_inspector *inspector, enum lbf_net_counter reason)
{
	inspection_of(inspector)->counters[reason]++;
}

void *lbf_platform_allocate(struct lbf_inspector *inspector, u32 size)
{
	struct lbf_inspection *inspection = inspection_of(inspector);
	void *memory;

	if (inspection->memory + size > inspection->options.memory) {
		if (!inspector->can_undo)
			return NULL;
		inspector->overdrawn = true;
	}
	memory = malloc(size);
	inspection->memory += memory ? size : 0;
	return memory;
}

void lbf_platform_free(struct lbf_inspector *inspector, void *memory, u32 size)
{
	inspection_of(inspector)->memory -= size;
	free(memory);
}

static struct lbf_inspector *inspector_for(struct lbf_inspection *inspection,
					   const struct lbf_packet *packet)
{
	inspection->inspector =
		(struct lbf_inspector){ .packet = packet, .scratch = &inspection->scratch };
	return &inspection->inspector;
}

static void forget(struct lbf_inspection *inspection, struct entry *entry)
{
	inspection->inspector.flow = &entry->flow;
	lbf_flow_release(&inspection->inspector);
	LIST_REMOVE(entry, in_bucket);
	TAILQ_REMOVE(&inspection->by_age, entry, by_age);
	inspection->flows--;
	free(entry);
}

/* Forgets from the oldest on: those last seen @before, and as many as leave room for another. */
static void expire(struct lbf_inspection *inspection, u64 before)
{
	for (struct entry *entry = TAILQ_FIRST(&inspection->by_age), *next;
	     entry && (entry->seen < before || inspection->flows == FLOWS_MAX); entry = next) {
		next = TAILQ_NEXT(entry, by_age);
		inspection->counters[LBF_COUNT_EVICTED] += entry->seen >= before;
		forget(inspection, entry);
	}
}

static struct entry *find(struct lbf_inspection *inspection, struct lbf_flow_key key, bool create)
{
	u64 hash = lbf_flow_hash(&inspection->hash_key, &key);
	struct bucket *bucket = &inspection->buckets[hash % BUCKETS];
	struct entry *entry = LIST_FIRST(bucket);

	while (entry && !lbf_flow_key_equals(&entry->key, &key))
		entry = LIST_NEXT(entry, in_bucket);
	if (entry) {
		TAILQ_REMOVE(&inspection->by_age, entry, by_age);
	} else {
		entry = create ? calloc(1, sizeof(*entry)) : NULL;
		inspection->counters[LBF_COUNT_UNTRACKED] += create && !entry;
		if (!entry)
			return NULL;
		entry->key = key;
		entry->seen = inspection->now;
		LIST_INSERT_HEAD(bucket, entry, in_bucket);
		inspection->flows++;
	}
	TAILQ_INSERT_TAIL(&inspection->by_age, entry, by_age);
	return entry;
}

static enum lbf_outcome inspect(struct lbf_inspection *inspection, struct lbf_packet *packet,
				enum lbf_shape shape)
{
	struct entry *entry;

	inspection->counters[LBF_COUNT_MALFORMED] += shape == LBF_SHAPE_MALFORMED;
	if (shape != LBF_SHAPE_TCP && shape != LBF_SHAPE_UDP)
		return LBF_PASS;
	entry = find(inspection, lbf_flow_key(packet, 0), lbf_needs_flow(packet));
	if (entry)
		entry->seen = inspection->now;
	return lbf_inspect(inspector_for(inspection, packet), entry ? &entry->flow : NULL);
}

static enum lbf_outcome inspect_fragment(struct lbf_inspection *inspection,
					 struct lbf_packet *packet)
{
	struct entry *entry = find(inspection, lbf_fragment_key(packet, 0), true);
	struct lbf_packet whole;
	enum lbf_outcome outcome;

	if (entry && inspection->now - entry->seen > FRAGMENT_SECONDS) {
		forget(inspection, entry);
		entry = find(inspection, lbf_fragment_key(packet, 0), true);
	}
	if (!entry)
		return LBF_UNSAFE;
	entry->seen = inspection->now;
	outcome = lbf_fragment_add(inspector_for(inspection, packet), &entry->flow, &whole);
	if (!whole.head)
		return outcome;
	outcome = inspect(inspection, &whole, lbf_parse_headers(&whole));
	entry->flow.refused = true;
	if (outcome == LBF_PASS)
		forget(inspection, entry);
	return outcome;
}

enum lbf_outcome lbf_inspection_feed(struct lbf_inspection *inspection,
				     const struct lbf_frame *frame)
{
	struct lbf_packet packet = { .head = frame->bytes,
				     .head_length = frame->length,
				     .length = frame->length };
	u32 offset = 0;
	u16 type = lbf_packet_unwrap(&packet, frame->type, &offset);
	enum lbf_shape shape = lbf_packet_parse(&packet, type, offset);

	inspection->now = frame->second;
	expire(inspection, frame->second - min_t(u64, frame->second, IDLE_SECONDS));
	return shape == LBF_SHAPE_FRAGMENT ? inspect_fragment(inspection, &packet) :
					     inspect(inspection, &packet, shape);
}

u64 lbf_inspection_count(const struct lbf_inspection *inspection, enum lbf_net_counter counter)
{
	return inspection->counters[counter];
}

struct lbf_inspection *lbf_inspection_new(const struct lbf_inspection_options *options,
					  struct lbf_error *error)
{
	struct lbf_inspection *inspection = calloc(1, sizeof(*inspection));

	if (!inspection) {
		lbf_error_set(error, "out of memory");
		return NULL;
	}
	inspection->options = *options;
	inspection->options.memory = options->memory ?: MEMORY_DEFAULT;
	TAILQ_INIT(&inspection->by_age);
	if (!getentropy(&inspection->hash_key, sizeof(inspection->hash_key)))
		return inspection;
	lbf_error_set(error, "there is no randomness for the flow table: %m");
	lbf_inspection_free(inspection);
	return NULL;
}

void lbf_inspection_free(struct lbf_inspection *inspection)
{
	if (!inspection)
		return;
	expire(inspection, ~0ULL);
	free(inspection);
}
