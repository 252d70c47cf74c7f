export const id = 928;
export const ids = [928];
export const modules = {

/***/ 4928:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  converse: () => (/* binding */ converse)
});

// EXTERNAL MODULE: ./node_modules/ai/dist/index.mjs + 22 modules
var dist = __webpack_require__(9443);
// EXTERNAL MODULE: ./node_modules/@ai-sdk/provider/dist/index.mjs
var provider_dist = __webpack_require__(1098);
// EXTERNAL MODULE: ./.build/bundle/graph/refusal.js
var refusal = __webpack_require__(9152);
;// CONCATENATED MODULE: ./.build/bundle/nodes/agent/call-failure.js
// Why a call to a model failed, in our own words.


function rootCauseOf(error) {
    let cause = error;
    while(cause instanceof Error && cause.cause instanceof Error)cause = cause.cause;
    return (0,refusal/* messageOf */.b)(cause instanceof AggregateError ? cause.errors[0] : cause);
}
function meaningOf(status, keyVariable, hasKey) {
    if (status === 401 || status === 403) {
        return hasKey ? `refused the key in ${keyVariable}` : `wants a key, and ${keyVariable} is not set`;
    }
    if (status === 429) return 'reports a rate limit or a spent quota';
    if (status >= 500) return 'failed';
    return status < 400 ? 'redirects elsewhere; correct "base_url"' : 'refused the request';
}
function explainCallFailure(error, keyVariable, hasKey, transcript) {
    if (!provider_dist/* APICallError */.hL.isInstance(error)) {
        return `the call to the model failed: ${transcript.excerpt(rootCauseOf(error))}`;
    }
    const { statusCode, responseBody, data, message } = error;
    if (statusCode !== undefined && statusCode >= 300) {
        const detail = transcript.excerpt(data || !responseBody ? message : responseBody);
        return `the model's server ${meaningOf(statusCode, keyVariable, hasKey)} (HTTP ${statusCode}): ${detail}`;
    }
    if (responseBody !== undefined) {
        return `the model's server sent something that is not a reply: ${transcript.quote(responseBody)}`;
    }
    return `the connection to the model's server failed: ${transcript.excerpt(rootCauseOf(error))}`;
}

// EXTERNAL MODULE: ./node_modules/@ai-sdk/anthropic/dist/index.mjs
var anthropic_dist = __webpack_require__(7401);
// EXTERNAL MODULE: ./node_modules/@ai-sdk/openai-compatible/dist/index.mjs + 1 modules
var openai_compatible_dist = __webpack_require__(2323);
// EXTERNAL MODULE: ./.build/bundle/graph/agent.js
var agent = __webpack_require__(6693);
// EXTERNAL MODULE: ./.build/bundle/secrets/environment.js
var environment = __webpack_require__(2232);
;// CONCATENATED MODULE: ./.build/bundle/nodes/agent/providers.js
// From an agent's settings to a model of the SDK's.





const OWN_ADDRESS = {
    openai: 'https://api.openai.com/v1',
    anthropic: 'https://api.anthropic.com/v1'
};
/** A redirect could take the key and the instruction to a host that the graph does not name. */ const withoutRedirects = (url, init)=>fetch(url, {
        ...init,
        redirect: 'manual'
    });
/** OpenAI's newer models refuse `max_tokens`, which is the only name that some compatible servers know. */ function withCompletionTokens({ max_tokens, ...request }) {
    return {
        ...request,
        max_completion_tokens: max_tokens
    };
}
/** Throws what is wrong with the settings. Calls nothing. */ function modelFor(body, assignment, apiKey) {
    const { provider, keyVariable } = body;
    const baseURL = assignment.baseUrl?.trim() ?? OWN_ADDRESS[provider];
    const problem = (0,agent/* addressProblem */.cg)(baseURL);
    if (problem) throw new Error(problem);
    const name = assignment.model.trim();
    if (!name) throw new Error('"model" is empty');
    const isOpenAi = new URL(baseURL).origin === new URL(OWN_ADDRESS.openai).origin;
    if (!apiKey && (provider === 'anthropic' || isOpenAi)) throw new Error((0,environment/* unsetMessage */.P)(keyVariable));
    const settings = {
        baseURL,
        apiKey,
        fetch: withoutRedirects
    };
    const model = provider === 'anthropic' ? (0,anthropic_dist/* createAnthropic */.nM)(settings)(name) : (0,openai_compatible_dist/* createOpenAICompatible */.jr)({
        ...settings,
        // Only under this name does the SDK send back the thought signatures that Gemini's tool calls need.
        name: 'google',
        transformRequestBody: isOpenAi ? withCompletionTokens : undefined
    })(name);
    return (0,dist/* wrapLanguageModel */.ae)({
        model,
        // The SDK prints warnings on the console, where they would break --json and escape redaction.
        middleware: {
            specificationVersion: 'v3',
            wrapGenerate: async ({ doGenerate })=>({
                    ...await doGenerate(),
                    warnings: []
                })
        }
    });
}

// EXTERNAL MODULE: ./.build/bundle/graph/json-schema.js
var json_schema = __webpack_require__(9466);
// EXTERNAL MODULE: ./.build/bundle/nodes/attempt-files.js + 1 modules
var attempt_files = __webpack_require__(7431);
;// CONCATENATED MODULE: ./.build/bundle/nodes/agent/reply.js
// What a model's reply cost, whether it is whole, and the output that it gives.


const BYTES_PER_TOKEN = 4;
const FENCED = /^[ \t]*```(?:json)?[ \t]*\r?\n(.*?)^[ \t]*```[ \t]*\r?$/gims;
function estimate(value) {
    const text = typeof value === 'string' ? value : JSON.stringify(value ?? '');
    return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}
/** What the server leaves out is estimated, or a token budget would never run out. */ function usageOf({ usage, request, response }) {
    const { inputTokens: input = 0, outputTokens = 0, raw } = usage;
    // Some servers count a model's thinking only in the total.
    const total = typeof raw?.total_tokens === 'number' ? raw.total_tokens : 0;
    const output = Math.max(outputTokens, input > 0 ? total - input : 0);
    const estimated = input <= 0;
    return {
        input_tokens: estimated ? estimate(request.body) : input,
        output_tokens: estimated && output <= 0 ? estimate(response.messages) : output,
        estimated
    };
}
/** The SDK passes an OpenAI refusal off as ordinary text. */ function refusalIn({ response }) {
    const body = response.body;
    return body?.choices?.[0]?.message?.refusal || undefined;
}
function checkWhole(reply, transcript) {
    const { finishReason, rawFinishReason } = reply;
    const cause = transcript.excerpt(rawFinishReason ?? '');
    const refusal = refusalIn(reply);
    if (refusal) throw new Error(`the model refused: ${transcript.quote(refusal)}`);
    if (finishReason === 'length') throw new Error(`the reply was cut short at a token limit (${cause})`);
    if (finishReason === 'content-filter') throw new Error(`the reply was filtered or refused (${cause})`);
    // A server may give no reason. One that we do not know, such as "error" or "abort", is not taken for success.
    const isWhole = finishReason === 'stop' || finishReason === 'tool-calls' || /^(eos|eos_token|stop|)$/i.test(cause);
    if (!isWhole || cause === 'pause_turn') throw new Error(`the reply was cut short (${cause})`);
}
function parsed(text) {
    try {
        return JSON.parse(text);
    } catch  {
        return undefined;
    }
}
/** Of two fenced blocks, neither is known to be the answer. */ function jsonIn(text) {
    const whole = parsed(text);
    if (whole !== undefined) return whole;
    const [only, second] = text.matchAll(FENCED);
    return only && !second ? parsed(only[1] ?? '') : undefined;
}
function outputOf({ text }, schema, transcript) {
    if (text.trim() === '') throw new Error('the reply was empty');
    if (schema === undefined) return text;
    const value = jsonIn(text.trim());
    if (value === undefined) {
        throw new Error(`the reply is not JSON, which the "output" schema needs: ${transcript.quote(text)}`);
    }
    (0,attempt_files/* checkNesting */.n)(value);
    const problem = (0,json_schema/* compileSchema */.F)(schema)(value);
    if (problem) throw new Error(`the reply breaks the "output" schema: ${transcript.quote(problem)}`);
    return value;
}

// EXTERNAL MODULE: ./node_modules/@ai-sdk/provider-utils/dist/index.mjs
var provider_utils_dist = __webpack_require__(5542);
;// CONCATENATED MODULE: ./.build/bundle/nodes/agent/tools.js
// An agent's tools: what the model is told of them, and what it is told of each call.


/** In characters. Of more than this, the model gets the start and the end. */ const LONGEST_RESULT = 48 * 1024;
const KEPT_START = 32 * 1024;
/** Without `execute`, since the SDK would run a turn's calls all at once. */ function declaredTools({ body, redactor }) {
    const declare = ({ description, parameters })=>({
            description: description && redactor.text(description),
            inputSchema: (0,provider_utils_dist/* jsonSchema */.Og)(redactedSchema(parameters, redactor))
        });
    const tools = Object.fromEntries(Array.from(body.tools, ([name, tool])=>[
            name,
            declare(tool)
        ]));
    // The SDK looks up whatever name the model gives, which may be "constructor".
    return Object.setPrototypeOf(tools, null);
}
/** Only its strings, so that a property named after a sensitive field keeps its schema. */ function redactedSchema(schema, redactor) {
    const redact = (_key, value)=>typeof value === 'string' ? redactor.text(value) : value;
    return JSON.parse(JSON.stringify(schema, redact));
}
async function run(tool, args, { launch, redactor }) {
    let start = '';
    let length = 0;
    const { failure, log: end = '' } = await launch(tool.body, args, (lines)=>{
        length += lines.length;
        if (start.length < LONGEST_RESULT) start += lines;
    }).result;
    // Again, for masks that came after the lines did.
    start = redactor.text(start);
    if (length <= LONGEST_RESULT) return {
        failure,
        printed: start
    };
    const gap = `\n[The middle is left out: it printed ${length} characters.]\n`;
    return {
        failure,
        printed: start.slice(0, KEPT_START).replace(/[\uD800-\uDBFF]$/, '') + gap + end
    };
}
async function outcomeOf({ toolName, input, invalid }, context) {
    const { tools } = context.body;
    const tool = tools.get(toolName);
    if (!tool) return {
        failure: `there is no such tool; the tools are: ${[
            ...tools.keys()
        ].join(', ') || 'none'}`
    };
    if (invalid) return {
        failure: 'its arguments are not valid JSON'
    };
    const problem = (0,json_schema/* compileSchema */.F)(tool.parameters)(input);
    if (problem) return {
        failure: `its arguments break its schema: ${problem}`
    };
    return run(tool, JSON.stringify(input), context);
}
/** A call that goes wrong is the model's to deal with. */ async function answer(call, context) {
    const { transcript, redactor } = context;
    const { toolCallId, toolName } = call;
    const label = `tool ${transcript.excerpt(toolName)}`;
    transcript.say(`${label} ${transcript.quote(JSON.stringify(call.input))}`);
    const { failure, printed = '' } = await outcomeOf(call, context);
    transcript.say(failure ? `${label} failed: ${transcript.quote(failure)}` : `${label} printed ${printed.length} characters`);
    const output = failure ? {
        type: 'error-text',
        value: `The tool failed: ${redactor.text(failure)}\n${printed}`
    } : {
        type: 'text',
        value: printed.trim() ? printed : 'The tool succeeded, and printed nothing.'
    };
    return {
        type: 'tool-result',
        toolCallId,
        toolName,
        output
    };
}

;// CONCATENATED MODULE: ./.build/bundle/nodes/agent/conversation.js
// The turns of one attempt: a call to the model, then the tools that it asks for, until it answers.





/** In words, since servers differ in which schemas their own JSON modes take, and in whether tools still work then. */ function outputRequest({ body, redactor }) {
    if (body.output === undefined) return undefined;
    const schema = JSON.stringify(redactedSchema(body.output, redactor));
    return `Your final reply must be one JSON value, with no other text, that satisfies this JSON Schema:\n${schema}`;
}
async function ask(model, messages, talk) {
    const { body, key, meter, signal, transcript } = talk;
    try {
        return await (0,dist/* generateText */.Df)({
            model,
            system: outputRequest(talk),
            messages,
            tools: body.tools.size > 0 ? declaredTools(talk) : undefined,
            maxOutputTokens: meter.replyLimit,
            maxRetries: 0,
            abortSignal: signal
        });
    } catch (cause) {
        throw new Error(explainCallFailure(cause, body.keyVariable, key !== undefined, transcript), {
            cause
        });
    }
}
function account(reply, turn, { meter, transcript }) {
    const usage = usageOf(reply);
    meter.add(usage);
    const note = usage.estimated ? ' (estimated, since the server did not say)' : '';
    transcript.say(`turn ${turn}: ${usage.input_tokens} tokens in, ${usage.output_tokens} out${note}`);
    meter.checkWithinOwn();
}
async function useTools({ toolCalls }, talk) {
    const content = [];
    for (const call of toolCalls){
        talk.signal.throwIfAborted();
        content.push(await answer(call, talk));
    }
    return {
        role: 'tool',
        content
    };
}
/** Gives the output, or throws why there is none. */ async function converse(talk) {
    const { body, assignment, meter, transcript, signal } = talk;
    const model = modelFor(body, assignment, talk.key);
    if (assignment.instruction.trim() === '') throw new Error('"instruction" is empty');
    const messages = [
        {
            role: 'user',
            content: talk.redactor.text(assignment.instruction)
        }
    ];
    meter.checkSomeLeft();
    for(let turn = 1;; turn++){
        signal.throwIfAborted();
        const reply = await ask(model, messages, talk);
        account(reply, turn, talk);
        checkWhole(reply, transcript);
        if (reply.toolCalls.length === 0) return outputOf(reply, body.output, transcript);
        // No tool runs whose result the model would never see.
        if (turn >= body.maxTurns) throw new Error(`ran out of turns: max_turns is ${turn}, and it had not answered`);
        meter.checkSomeLeft();
        // The SDK adds results of its own for calls that it cannot parse.
        messages.push(...reply.response.messages.filter(({ role })=>role === 'assistant'));
        messages.push(await useTools(reply, talk));
    }
}


/***/ })

};
