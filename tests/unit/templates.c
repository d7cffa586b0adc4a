/* Templates change no result, whatever stands in their holes and wherever a byte is damaged. */
#include <fcntl.h>
#include <unistd.h>

#include "check.h"
#include "templates_oracle.h"
#include "json/templates.h"

#define PICK(list, seed) ((list)[next_random(seed) % TL_COUNT_OF(list)])

/* Each @ becomes a value, and each ~ a blank or none. */
static const char *const elements[] = {
    "{~'ph':~'X','cat':'cpu_op','name':'aten::mm','pid':1,'tid':1,'ts':@,'dur':@,'args':{"
    "'Input Dims':[[2,3]],'External id':@,'Sequence number':@,'Ev Idx':@}}",
    "{'ph':'X','cat':'cpu_op','name':@,'pid':1,'tid':@,'ts':@,'dur':~@,'args':{'External id':@}}",
    "{'args':{'correlation':@,'op':1},'ts':@,'ts':@,'dur':@,'name':'cudaLaunchKernel',"
    "'cat':'cuda_runtime','pid':1,'tid':1,'ph':'X'}",
    "{'ph':'X','cat':'kernel','name':'gemm','pid':0,'tid':7,'ts':@,'dur':@,'args':{'rank':@,"
    "'correlation':@,'stream':@}~}",
    "{'ph':'X','cat':'gpu_memcpy','name':'Memcpy','pid':0,'tid':7,'ts':@,'dur':@,'args':{"
    "'copy kind':'htoD','src kind':'pinned','dst kind':'device','correlation':@}}",
    "{'ph':'X','cat':'python_function','name':@,'pid':1,'tid':1,'ts':@,'dur':@,'args':{"
    "'Python id':@}}",
    "{'ph':'i','name':'[memory]','pid':1,'tid':1,'ts':@,'args':{'Bytes':@,'Addr':@,'rank':@}}",
    "{'ph':'f','id':@,'pid':0,'tid':7,'ts':@,'cat':'ac2g'}",
    "{'ph':@,'cat':'cuda_driver','name':'cuLaunch','pid':'[TP1] 5','tid':1,'ts':@,'dur':@}",
    "{'ph':'M','name':'thread_name','pid':1,'tid':1,'ts':@,'args':{'name':@}}",
};

static const char *const usual_values[] = {"0", "1", "2", "17", "3.5", "1661203462598738.125"};
static const char *const odd_values[] = {
    "-1",     "007",    "-0",   "1e3",
    "2.",     ".5",     "-",    "4611686018427388",
    "null",   "nul",    "true", "'12'",
    "''",     "'X'",    "'B'",  "99999999999999999999",
    "'E'",    "'s'",    "[1]",  "'\\n'",
    "'a'b'",  "'µ'",    "\x01", "1.23456",
    "",       "1\x01",  "{}",   "1 2",
    "'a\tb'", "'\x7f'", "NaN",  "'a string of over thirty-two bytes'",
};

static void put_element(tl_buffer *trace, const char *element, unsigned oddness, uint64_t *seed) {
    for (; *element; element++) {
        bool is_odd = next_random(seed) % oddness == 0;
        if (*element == '@')
            tl_put_string(trace, is_odd ? PICK(odd_values, seed) : PICK(usual_values, seed));
        else if (*element == '~')
            tl_put_string(trace, is_odd ? "\n  " : "");
        else
            tl_put_char(trace, *element);
    }
}

static void make_trace(tl_buffer *trace, uint64_t *seed) {
    unsigned oddness = 2U << next_random(seed) % 6;
    size_t first = next_random(seed);
    size_t kinds = 1 + next_random(seed) % TL_COUNT_OF(elements);
    trace->size = 0;
    tl_put_string(trace, "{'schemaVersion':1,'traceEvents':[");
    for (int i = 0; i < 60; i++) {
        tl_put_string(trace, i ? "," : "");
        put_element(trace, elements[(first + next_random(seed) % kinds) % TL_COUNT_OF(elements)],
                    oddness, seed);
    }
    tl_put_string(trace, "]}");
    for (uint64_t faults = next_random(seed) % 3; faults; faults--)
        trace->data[next_random(seed) % trace->size] = PICK("'{}[],: 0\x01", seed);
    for (size_t at = 0; at < trace->size; at++)
        if (trace->data[at] == '\'')
            trace->data[at] = '"';
}

/* More unlike events than may be learned or kept, each a few times over. */
static void make_unlike_ops(tl_buffer *trace) {
    trace->size = 0;
    tl_put_string(trace, "[");
    for (int i = 0; i < 200000; i++)
        tl_put_format(trace,
                      "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"op%d\",\"pid\":1,\"tid\":1,"
                      "\"ts\":%d,\"dur\":1,\"args\":{\"External id\":%d}},",
                      i < 20000 ? i : i / 5, i, i);
    trace->data[trace->size - 1] = ']';
}

static void check_matching(void) {
    static const char padded[][128] = {"{\"a\":1,\"b\":2}", "{\"a\":1,\"c\":2}",
                                       "{\"a\":-25.5,\"b\":2},", "{\"a\":\"x\",\"c\":2},",
                                       "{\"a\":1,\"d\":2},"};
    tl_json_templates templates = {0};
    for (uint32_t id = 0; id < 2; id++) {
        tl_text text = tl_text_of(padded[id]);
        CHECK(tl_json_learn(&templates, text, text, &(tl_text){text.data + 5, 1}, 1) == id);
    }
    CHECK(tl_json_match(&templates, tl_text_of(padded[2])) == 0);
    CHECK_TEXT(templates.holes[0], "-25.5");
    CHECK(tl_json_match(&templates, tl_text_of(padded[3])) == 1);
    CHECK(tl_json_match(&templates, tl_text_of(padded[4])) == TL_NONE);
    tl_json_templates_free(&templates);
}

int main(void) {
    check_matching();
    /* The warnings are compared in the stream. */
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    uint64_t seed = 23;
    tl_buffer trace = {0};
    for (int round = 0; round < 3000 && !check_status(); round++) {
        make_trace(&trace, &seed);
        if (!CHECK(templates_agree(tl_buffer_text(&trace), (uint64_t)round)))
            printf("%d: %s\n", round, tl_buffer_string(&trace));
    }
    make_unlike_ops(&trace);
    CHECK(templates_agree(tl_buffer_text(&trace), 4));
    tl_buffer_free(&trace);
    return check_status();
}
