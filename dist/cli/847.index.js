export const id = 847;
export const ids = [847];
export const modules = {

/***/ 847:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

__webpack_require__.r(__webpack_exports__);
/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Progress: () => (/* binding */ Progress)
/* harmony export */ });
/* harmony import */ var node_stream__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(7075);
/* harmony import */ var log_update__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(9886);
/* harmony import */ var pretty_ms__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(1692);
/* harmony import */ var _engine_task_name_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(9373);
/* harmony import */ var _report_tally_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(9632);





const frameMs = 100;
const mostRows = 8;
const spinner = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
/** Keeps what is running, and how much is done, at the foot of a terminal while the log scrolls above it. */ class Progress {
    terminal;
    /** Write the log here. */ output;
    footer;
    timer = setInterval(()=>this.draw(), frameMs).unref();
    /** When each task started, by its label. */ running = new Map();
    done = new Set();
    fannedOut = new Set();
    record;
    question;
    constructor(terminal){
        this.terminal = terminal;
        // A terminal made by a container or a CI system may have no size.
        terminal.columns ||= 80;
        terminal.rows ||= 24;
        this.footer = (0,log_update__WEBPACK_IMPORTED_MODULE_1__/* .createLogUpdate */ .SY)(terminal, {
            showCursor: true
        });
        this.output = new node_stream__WEBPACK_IMPORTED_MODULE_0__.Writable({
            write: (chunk, _encoding, written)=>{
                this.footer.clear();
                terminal.write(this.question ? `\r\x1b[K${chunk.toString()}${this.question}` : chunk);
                written();
            }
        });
    }
    follow(event, record) {
        this.record = record;
        if (event.type === 'node_ready') this.done.delete(event.node);
        if (event.type === 'node_start') {
            this.running.set((0,_engine_task_name_js__WEBPACK_IMPORTED_MODULE_2__/* .labelOf */ .W)(event), event.at);
            if (event.item !== undefined && !event.role) this.fannedOut.add(event.node);
        }
        if (event.type !== 'node_end' && event.type !== 'node_skip') return;
        const task = (0,_engine_task_name_js__WEBPACK_IMPORTED_MODULE_2__/* .labelOf */ .W)(event);
        this.running.delete(task);
        if (task !== event.node) return;
        this.fannedOut.delete(task);
        this.done.add(task);
    }
    /** A question takes the footer's place, since redrawing would wipe what the person is typing. */ showQuestion(question) {
        this.question = question;
        this.footer.clear();
        this.terminal.write(`\r\x1b[K${question ?? ''}`);
    }
    close() {
        clearInterval(this.timer);
        this.footer.clear();
    }
    draw() {
        const { record } = this;
        if (!record || this.question) return;
        const now = Date.now();
        const since = (time = now)=>(0,pretty_ms__WEBPACK_IMPORTED_MODULE_3__/* ["default"] */ .A)(now - time, {
                keepDecimalsOnWholeSeconds: true
            });
        const frame = spinner[Math.floor(now / frameMs) % spinner.length];
        const rows = [
            ...[
                ...this.fannedOut
            ].slice(0, mostRows).map((id)=>`${frame} ${id}: ${(0,_report_tally_js__WEBPACK_IMPORTED_MODULE_4__/* .itemTally */ .iE)(record.node(id).items ?? [])}`),
            ...[
                ...this.running
            ].slice(0, mostRows).map(([task, start])=>`${frame} ${task} ${since(start)}`)
        ].slice(0, mostRows);
        const total = `${this.done.size} of ${record.nodes.size} done, ${this.running.size} running, ${since(record.startedAt)}`;
        this.footer([
            '',
            ...rows,
            total
        ].map((row)=>row.slice(0, this.terminal.columns)).join('\n'));
    }
}


/***/ })

};
