-- A small export of Nsight Systems: processes 7 and 8, which both use correlation id 1.
-- A global id is (pid << 24) + tid, under a number for the machine.
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
INSERT INTO StringIds VALUES (1, 'void scale<float>(float *)'), (2, 'scale'), (3, 'cudaLaunchKernel_v7000'),
    (4, 'cuGraphLaunch'), (5, 'registered'), (6, 'worker'), (7, 'ncclDevKernel_AllReduce');
CREATE TABLE META_DATA_EXPORT (name, value);
INSERT INTO META_DATA_EXPORT VALUES ('EXPORT_SCHEMA_VERSION', '3.24.0');
CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs);
INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1700000000000000001);
CREATE TABLE TARGET_INFO_GPU (id, name, smCount);
INSERT INTO TARGET_INFO_GPU VALUES (0, 'NVIDIA H100 80GB HBM3', 132);
CREATE TABLE PROCESSES (globalPid, name);
INSERT INTO PROCESSES VALUES ((1 << 48) + (7 << 24), 'python3'), ((1 << 48) + (1 << 24), 'systemd');
CREATE TABLE ThreadNames (globalTid, nameId);
INSERT INTO ThreadNames VALUES ((1 << 48) + (7 << 24) + 9, 6), ((1 << 48) + (1 << 24) + 1, 6);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, "end", globalTid, correlationId, nameId, eventClass);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES
    (1000, 3000, (1 << 48) + (7 << 24) + 9, 1, 3, 0),
    (2000, 4000, (1 << 48) + (8 << 24) + 8, 1, 3, 0),
    (5000, 6000, (1 << 48) + (7 << 24) + 9, 2, 4, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, "end", deviceId, streamId, correlationId, globalPid,
    demangledName, shortName, gridX, gridY, gridZ, blockX, blockY, blockZ, registersPerThread,
    staticSharedMemory, dynamicSharedMemory);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
    (10000, 12500, 0, 7, 1, (1 << 48) + (7 << 24), 1, 2, 4, 2, 1, 256, 1, 1, 32, 100, 28),
    (13000, 17000, 1, 7, 1, (1 << 48) + (8 << 24), 7, 7, 1, 1, 1, 64, 1, 1, 96, 0, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, "end", deviceId, streamId, correlationId, globalPid, graphId);
INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (20000, 28000, 0, 7, 2, (1 << 48) + (7 << 24), 3);
-- The calls of these two came before recording began.
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, "end", deviceId, streamId, correlationId, globalPid, bytes,
    copyKind, srcKind, dstKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (0, 1000, 0, 7, 90, (1 << 48) + (7 << 24), 4096, 1, 1, 2);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET (start, "end", deviceId, streamId, correlationId, globalPid, bytes, memKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET VALUES (1000, 1500, 0, 7, 91, (1 << 48) + (7 << 24), 64, 2);
CREATE TABLE NVTX_EVENTS (start, "end", eventType, text, textId, globalTid);
INSERT INTO NVTX_EVENTS VALUES
    (500, 3500, 59, 'aten::mul, op_id = 12', NULL, (1 << 48) + (7 << 24) + 9),
    (600, NULL, 34, NULL, 5, (1 << 48) + (7 << 24) + 9),
    (700, NULL, 60, 'never closed', NULL, (1 << 48) + (7 << 24) + 9),
    (100, NULL, 75, 'a domain', NULL, (1 << 48) + (7 << 24) + 9);
