export const id = 644;
export const ids = [644];
export const modules = {

/***/ 9644:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

__webpack_require__.r(__webpack_exports__);
/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   decide: () => (/* binding */ decide)
/* harmony export */ });
/* harmony import */ var _engine_record_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(2789);
/* harmony import */ var _graph_refusal_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(9152);
/* harmony import */ var _store_folder_inbox_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(7574);
/* harmony import */ var _store_folder_revisits_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(8941);
/* harmony import */ var _store_folder_run_folder_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(1969);
/* harmony import */ var _decisions_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(7717);
/* harmony import */ var _next_steps_js__WEBPACK_IMPORTED_MODULE_7__ = __webpack_require__(9815);
/* harmony import */ var _postings_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(499);
// `approve` and `reject`.








function refuseIfClosed(posted, record, askedAgain) {
    const { gate } = posted;
    if (record.status === 'succeeded') throw new _graph_refusal_js__WEBPACK_IMPORTED_MODULE_1__/* .Refusal */ .P(`run ${record.runId} has already succeeded`);
    if (record.isOver) throw new _graph_refusal_js__WEBPACK_IMPORTED_MODULE_1__/* .Refusal */ .P(`run ${record.runId} is over: it ended as ${record.status}`);
    const settlement = (0,_postings_js__WEBPACK_IMPORTED_MODULE_6__/* .settlementOf */ .ZD)(posted, record, askedAgain);
    if (settlement) throw new _graph_refusal_js__WEBPACK_IMPORTED_MODULE_1__/* .Refusal */ .P(`"${gate}" is already ${settlement}`);
    const { status, request } = record.node(gate);
    if (status === 'waiting' && request && request.expires_at <= Date.now()) throw new _graph_refusal_js__WEBPACK_IMPORTED_MODULE_1__/* .Refusal */ .P(`"${gate}" expired at ${new Date(request.expires_at).toISOString()}`);
}
async function decide(choice, options) {
    const folder = _store_folder_run_folder_js__WEBPACK_IMPORTED_MODULE_4__/* .RunFolder */ .E.find(options.stateDir, options.run);
    const { events } = await folder.readJournal();
    const facts = folder.facts();
    const record = _engine_record_js__WEBPACK_IMPORTED_MODULE_0__/* .RunRecord */ .d.of(events);
    const askedAgain = (0,_store_folder_revisits_js__WEBPACK_IMPORTED_MODULE_3__/* .revisited */ .C)(facts.revisits, record);
    const gates = new Map(facts.gates);
    const given = Object.fromEntries(options.field ?? []);
    const decision = (0,_decisions_js__WEBPACK_IMPORTED_MODULE_5__/* .localDecision */ .Ec)(gates, choice, {
        given,
        reason: options.reason
    });
    const { gate } = decision;
    refuseIfClosed(decision, record, askedAgain);
    const inbox = new _store_folder_inbox_js__WEBPACK_IMPORTED_MODULE_2__/* .Inbox */ .b(folder.path);
    const unused = (0,_postings_js__WEBPACK_IMPORTED_MODULE_6__/* .usablePostings */ .c6)(events, askedAgain)(inbox.collect());
    const posted = (0,_postings_js__WEBPACK_IMPORTED_MODULE_6__/* .overruling */ .GH)(decision, unused, askedAgain);
    inbox.post([
        posted
    ]);
    console.log(`Recorded for run ${folder.id}: "${gate}" is ${choice.status}.`);
    if (posted.replaces) console.log('This withdraws the approval that had not been used yet.');
    else if (unused.some((other)=>'gate' in other && other.gate === gate)) console.log('An earlier decision for this gate has not been used yet, and comes first.');
    const resume = (0,_next_steps_js__WEBPACK_IMPORTED_MODULE_7__/* .commandFor */ .Fw)('resume', {
        stateDir: options.stateDir,
        run: folder.id
    });
    console.log(folder.hold.holder() ? `The run is live and will pick it up. If it has just suspended: ${resume}` : `To carry on: ${resume}`);
}


/***/ })

};
