import type { Usage } from '../../engine/ports.js';

/** Servers refuse a limit above what their model can write, so a large remainder is not sent as one. */
const LARGEST_REPLY_LIMIT = 16_384;

/** Counts an attempt's tokens against the node's budget, and against what its loops had left when it started. */
export class TokenMeter {
  /** Absent until a reply has come. */
  usage?: Usage;

  constructor(
    private readonly ownBudget: number,
    private readonly loopBudget: number,
  ) {}

  add({ input_tokens, output_tokens }: Usage): void {
    this.usage = {
      input_tokens: (this.usage?.input_tokens ?? 0) + input_tokens,
      output_tokens: (this.usage?.output_tokens ?? 0) + output_tokens,
    };
  }

  get replyLimit(): number | undefined {
    return this.left <= LARGEST_REPLY_LIMIT ? this.left : undefined;
  }

  /** Before more work. */
  checkSomeLeft(): void {
    if (this.left <= 0) throw this.outOfTokens();
  }

  /** Before an answer is kept. A loop judges its own budget after the pass, so only the node's counts here. */
  checkWithinOwn(): void {
    if (this.spent > this.ownBudget) throw this.outOfTokens();
  }

  private get spent(): number {
    return this.usage ? this.usage.input_tokens + this.usage.output_tokens : 0;
  }

  private get left(): number {
    return Math.min(this.ownBudget, this.loopBudget) - this.spent;
  }

  private outOfTokens(): Error {
    const budget =
      this.spent >= this.ownBudget
        ? `max_tokens is ${this.ownBudget}`
        : `its loop had ${Math.max(0, this.loopBudget)} of its max_tokens left`;
    return new Error(`ran out of tokens: it spent ${this.spent}, and ${budget}`);
  }
}
