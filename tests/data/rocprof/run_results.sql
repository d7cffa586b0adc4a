-- The run of run_results.json as a rocpd database, with tables in place of its views.
CREATE TABLE rocpd_metadata (tag, value);
INSERT INTO rocpd_metadata VALUES ('schema_version', '3');
CREATE TABLE rocpd_info_process (pid, init, fini, command);
INSERT INTO rocpd_info_process VALUES (40, 1000000, 2000000, './train');
CREATE TABLE rocpd_info_agent (type, logical_index, name, product_name, extdata);
INSERT INTO rocpd_info_agent VALUES
    ('CPU', 0, 'host', 'host', '{"cu_count": 8}'),
    ('GPU', 1, 'gfx942', 'AMD Instinct MI300X', '{"cu_count": 304}');
CREATE TABLE rocpd_info_kernel_symbol (id, guid, sgpr_count, arch_vgpr_count, accum_vgpr_count, extdata);
INSERT INTO rocpd_info_kernel_symbol VALUES
    (7, 'a', 16, 8, 0, '{"truncated_kernel_name": "scale"}'),
    (9, 'a', 96, 128, 64, '{"truncated_kernel_name": "attn_fwd.kd"}');
CREATE TABLE kernels (guid, pid, tid, name, start, "end", agent_log_index, kernel_id, dispatch_id,
    stream_id, queue_id, grid_x, grid_y, grid_z, workgroup_x, workgroup_y, workgroup_z, lds_size,
    scratch_size, stack_id, corr_id);
INSERT INTO kernels VALUES
    ('a', 40, 40, 'void scale<float>(float*, int)', 1200000, 1202840, 1, 7, 1, 5, 2, 1000, 1, 1, 256, 1, 1, 0, 0, 3, 0),
    ('a', 40, 41, 'attn_fwd', 1300000, 1397160, 1, 9, 2, 5, 2, 256, 2, 1, 64, 2, 1, 512, 1024, 4, 0);
CREATE TABLE memory_copies (guid, pid, tid, name, start, "end", size, src_agent_log_index,
    dst_agent_log_index, stream_id, stack_id);
INSERT INTO memory_copies VALUES ('a', 40, 40, 'MEMORY_COPY_HOST_TO_DEVICE', 1110000, 1150000, 4096, 0, 1, 5, 2);
CREATE TABLE regions (guid, category, name, pid, tid, start, "end", stack_id, extdata);
INSERT INTO regions VALUES
    ('a', 'HIP_RUNTIME_API_EXT', 'hipMemcpyHtoDAsync', 40, 40, 1100000, 1106000, 2, '{}'),
    ('a', 'HIP_RUNTIME_API_EXT', 'hipLaunchKernel', 40, 40, 1190000, 1196000, 3, '{}'),
    ('a', 'HIP_RUNTIME_API_EXT', 'hipLaunchKernel', 40, 41, 1280000, 1288000, 4, '{}'),
    ('a', 'MARKER_CORE_RANGE_API', 'roctxThreadRangeA', 40, 40, 1090000, 1160000, 1, '{"message": "load \"a\", then b"}');
CREATE TABLE samples (guid, category, name, pid, tid, timestamp, stack_id, extdata);
