/** A step that cannot be taken. The message is for the annotator, and `refs` are the parts at fault. */
export class Refusal extends Error {
  /** @param {string} message @param {string[]} refs */
  constructor(message, ...refs) {
    super(message);
    this.refs = refs;
  }
}
