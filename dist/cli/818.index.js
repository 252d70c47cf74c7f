export const id = 818;
export const ids = [818];
export const modules = {

/***/ 6818:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

__webpack_require__.r(__webpack_exports__);
/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   status: () => (/* binding */ status)
/* harmony export */ });
/* harmony import */ var _engine_record_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(2789);
/* harmony import */ var _report_document_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(5786);
/* harmony import */ var _report_request_text_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(6807);
/* harmony import */ var _report_tally_js__WEBPACK_IMPORTED_MODULE_8__ = __webpack_require__(9632);
/* harmony import */ var _secrets_redactor_js__WEBPACK_IMPORTED_MODULE_9__ = __webpack_require__(1435);
/* harmony import */ var _session_resuming_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(1386);
/* harmony import */ var _store_folder_inbox_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(7574);
/* harmony import */ var _store_folder_run_folder_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(1969);
/* harmony import */ var _store_folder_revisits_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(8941);
/* harmony import */ var _next_steps_js__WEBPACK_IMPORTED_MODULE_11__ = __webpack_require__(9815);
/* harmony import */ var _output_js__WEBPACK_IMPORTED_MODULE_7__ = __webpack_require__(6997);
/* harmony import */ var _postings_js__WEBPACK_IMPORTED_MODULE_10__ = __webpack_require__(499);












function headline(record, holder, redactor) {
    const name = `${record.name}, run ${record.runId}`;
    if (record.status) return `${name}: ${record.status}${record.reason ? `: ${redactor.text(record.reason)}` : ''}`;
    return `${name}: ${holder ? `running, as process ${holder.pid}` : 'crashed: its process went before it ended'}`;
}
function nodeLines(record, isLive, redactor) {
    const width = [
        ...record.nodes.keys()
    ].reduce((most, id)=>Math.max(most, id.length), 0);
    const standing = ({ status, reason })=>`${status === 'running' && !isLive ? 'cut off' : status}${reason ? `: ${redactor.text(reason)}` : ''}`;
    return [
        ...record.nodes
    ].flatMap(([id, node])=>[
            `  ${id.padEnd(width)}  ${standing(node)}${node.items ? ` (${(0,_report_tally_js__WEBPACK_IMPORTED_MODULE_8__/* .itemTally */ .iE)(node.items)})` : ''}`,
            ...(0,_report_tally_js__WEBPACK_IMPORTED_MODULE_8__/* .compensationsOf */ .pi)(id, node).map(([task, work])=>`    ${task}  ${standing(work)}`)
        ]);
}
function requestLines(record, redactor) {
    return record.waiting().flatMap((gate)=>{
        const { request } = record.node(gate);
        // Twice, since tidying the text can both split a secret and join one.
        return request ? redactor.text((0,_report_request_text_js__WEBPACK_IMPORTED_MODULE_2__/* .requestAsText */ .t)({
            ...request,
            ...redactedTexts(request, redactor)
        })) : [];
    });
}
function redactedTexts({ message, show }, redactor) {
    return {
        message: message && redactor.text(message),
        show: show && redactor.text(show)
    };
}
async function status(options) {
    const folder = _store_folder_run_folder_js__WEBPACK_IMPORTED_MODULE_5__/* .RunFolder */ .E.find(options.stateDir, options.run);
    // Looked for on both sides of the reading, so that a run which ends or resumes meanwhile is not called crashed.
    const before = folder.hold.holder();
    const { events } = await folder.readJournal();
    const holder = before ?? folder.hold.holder();
    const facts = folder.facts();
    const record = _engine_record_js__WEBPACK_IMPORTED_MODULE_0__/* .RunRecord */ .d.of(events);
    const redactor = new _secrets_redactor_js__WEBPACK_IMPORTED_MODULE_9__/* .Redactor */ .p();
    (0,_session_resuming_js__WEBPACK_IMPORTED_MODULE_3__/* .learnSecrets */ .un)(events, redactor);
    if (options.json) return (0,_output_js__WEBPACK_IMPORTED_MODULE_7__/* .printJson */ .Q2)({
        ...(0,_report_document_js__WEBPACK_IMPORTED_MODULE_1__/* .runDocument */ .rE)(record, redactor),
        status: record.status ?? (holder ? 'running' : 'crashed')
    });
    const unused = (0,_postings_js__WEBPACK_IMPORTED_MODULE_10__/* .usablePostings */ .c6)(events, (0,_store_folder_revisits_js__WEBPACK_IMPORTED_MODULE_6__/* .revisited */ .C)(facts.revisits, record))(new _store_folder_inbox_js__WEBPACK_IMPORTED_MODULE_4__/* .Inbox */ .b(folder.path).collect()).filter((one)=>'gate' in one);
    const isOpen = (gate)=>!unused.some((one)=>one.gate === gate) && (record.node(gate).request?.expires_at ?? 0) > Date.now();
    const open = record.waiting().filter(isOpen);
    const place = {
        stateDir: options.stateDir,
        run: folder.id,
        gates: new Map(facts.gates)
    };
    const lines = [
        headline(record, holder, redactor),
        ...nodeLines(record, holder !== undefined, redactor),
        ...[
            ...record.loops
        ].map(([id, { passes, exited }])=>`  loop ${id}: ${exited ? 'exited after' : 'at'} pass ${passes}`),
        ...requestLines(record, redactor),
        '',
        ...unused.map(({ gate, decision })=>`Recorded and not used yet: "${gate}" is ${decision.status}.`),
        ...holder ? open.flatMap((gate)=>(0,_next_steps_js__WEBPACK_IMPORTED_MODULE_11__/* .gateSteps */ .Dv)(gate, place)) : (0,_next_steps_js__WEBPACK_IMPORTED_MODULE_11__/* .nextSteps */ .Zn)(record, place, open)
    ];
    console.log(lines.join('\n').trimEnd());
}


/***/ })

};
