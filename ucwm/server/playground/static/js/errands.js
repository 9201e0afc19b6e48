// Work for the server, one errand at a time. Whatever changes meanwhile goes into the next.

import { Outage, RETRY_PAUSE } from "./api.js";

export class Errands {
  /** The message of the last errand, if it failed. */
  failure = null;
  #next = null;
  #timer = null;
  #isRunning = false;

  /** `report` is called whenever `isBusy` or `failure` may have changed. */
  constructor(report) {
    this.report = report;
  }

  /** Whether another errand waits, which makes the answer to this one old news. */
  get hasNext() {
    return this.#next !== null;
  }

  get isBusy() {
    return this.#isRunning || this.hasNext;
  }

  /** Runs `errand` after a pause, in place of any that waits. */
  schedule(pause, errand) {
    clearTimeout(this.#timer);
    this.#next = errand;
    this.#timer = setTimeout(() => {
      this.#timer = null;
      if (!this.#isRunning) this.#run();
    }, pause);
    this.report();
  }

  async #run() {
    const errand = this.#next;
    [this.#next, this.#isRunning] = [null, true];
    try {
      await errand();
      this.failure = null;
    } catch (error) {
      this.failure = error.message;
      if (error instanceof Outage && !this.hasNext) this.schedule(RETRY_PAUSE, errand);
    }
    this.#isRunning = false;
    this.report();
    if (this.hasNext && !this.#timer) this.#run();
  }
}
