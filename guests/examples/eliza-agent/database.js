// As much of elizaOS's database as one conversation uses, in memory. Its SQL plugin would start Postgres for each.

/** @import { Agent, Entity, IDatabaseAdapter, Memory, Room, UUID, World } from "@elizaos/core" */

/** @template {{ id?: UUID }} T @param {Map<UUID | undefined, T>} table @param {T[]} rows */
function insert(table, rows) {
  for (const row of rows) table.set(row.id, row);
  return rows.map((row) => /** @type {UUID} */ (row.id));
}

/** @template T @param {Map<UUID | undefined, T>} table @param {UUID[]} ids */
function select(table, ids) {
  return ids.flatMap((id) => table.get(id) ?? []);
}

export function database() {
  /** @type {Map<UUID | undefined, Agent>} */
  const agents = new Map();
  /** @type {Map<UUID | undefined, Entity>} */
  const entities = new Map();
  /** @type {Map<UUID | undefined, Room>} */
  const rooms = new Map();
  /** @type {Map<UUID | undefined, World>} */
  const worlds = new Map();
  /** @type {Map<UUID, UUID[]>} */
  const members = new Map();
  /** @type {{ table: string, memory: Memory }[]} Newest first. */
  const memories = [];

  /** @type {Partial<IDatabaseAdapter>} */
  const adapter = {
    isReady: async () => true,
    log: async () => {},
    getAgent: async (id) => agents.get(id) ?? null,
    createAgent: async (agent) => Boolean(insert(agents, [/** @type {Agent} */ (agent)])),
    createEntities: async (rows) => Boolean(insert(entities, rows)),
    updateEntity: async (row) => void insert(entities, [row]),
    getEntitiesByIds: async (ids) => select(entities, ids),
    getEntitiesForRoom: async (room) => select(entities, members.get(room) ?? []),
    createWorld: async (world) => insert(worlds, [world])[0],
    getWorld: async (id) => worlds.get(id) ?? null,
    createRooms: async (rows) => insert(rooms, rows),
    getRoomsByIds: async (ids) => select(rooms, ids),
    getParticipantsForRoom: async (room) => members.get(room) ?? [],
    isRoomParticipant: async (room, id) => Boolean(members.get(room)?.includes(id)),
    addParticipantsRoom: async (ids, room) => Boolean(members.set(room, [...(members.get(room) ?? []), ...ids])),
    getParticipantUserState: async () => null,
    getRoomsForParticipants: async () => [],
    getMemoriesByRoomIds: async () => [],
    getMemoryById: async (id) => memories.find(({ memory }) => memory.id === id)?.memory ?? null,
    getMemories: async ({ tableName, roomId, count }) =>
      memories.flatMap(({ table, memory }) => (table === tableName && memory.roomId === roomId ? [memory] : [])).slice(0, count),
    async createMemory(memory, table) {
      memories.unshift({ table, memory: { createdAt: Date.now(), ...memory } });
      return /** @type {UUID} */ (memory.id);
    },
  };
  return /** @type {IDatabaseAdapter} */ (adapter);
}
