-- A small run as rocmProfileData stores it, with the columns that tl reads.
CREATE TABLE rocpd_metadata (id, tag, value);
CREATE TABLE rocpd_string (id, string);
CREATE TABLE rocpd_api (id, pid, tid, start, end, apiName_id, args_id);
CREATE TABLE rocpd_op (id, gpuId, queueId, start, end, description_id, opType_id);
CREATE TABLE rocpd_api_ops (id, api_id, op_id);
CREATE TABLE rocpd_copyapi (api_ptr_id, size);
CREATE TABLE rocpd_kernelapi (api_ptr_id, gridX, gridY, gridZ, workgroupX, workgroupY, workgroupZ);
CREATE TABLE ext_autogradapi (api_ptr_id, seq, sizes);

INSERT INTO rocpd_string VALUES (1, ''), (2, 'UserMarker'), (3, 'aten::mm'), (4, 'forward'),
    (5, 'hipExtModuleLaunchKernel'), (6, 'hipGraphLaunch'), (7, 'hipMemcpyAsync'),
    (8, 'KernelExecution'), (9, 'Task'), (10, 'CopyHostToDevice'), (11, 'gemm'), (12, 'relu'),
    (13, 'ApiTable::writeRows');
INSERT INTO rocpd_api VALUES (1, 7, 8, 1000, 20000, 2, 4), (2, 7, 8, 2000, 6000, 2, 3),
    (3, 7, 8, 3000, 4000, 5, 1), (4, 7, 8, 7000, 8000, 6, 1), (5, 7, 8, 9000, 10000, 7, 1),
    (6, 7, 9, 11000, 12000, 13, 1);
INSERT INTO rocpd_op VALUES (1, 2, 0, 10000, 15000, 11, 8), (2, 2, 0, 16000, 17000, 12, 9),
    (3, 2, 0, 18000, 20000, 1, 10);
INSERT INTO rocpd_api_ops VALUES (1, 3, 1), (2, 4, 2), (3, 5, 3);
INSERT INTO rocpd_copyapi VALUES (5, 4096);
INSERT INTO rocpd_kernelapi VALUES (3, 1024, 1, 1, 256, 1, 1);
INSERT INTO ext_autogradapi VALUES (2, 5, '[[2, 3], [3, 4]]');
