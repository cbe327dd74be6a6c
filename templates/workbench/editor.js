// A text area with line numbers, underlined faults and completion of names.
"use strict";

class Editor {
  constructor() {
    for (const id of ["text", "backdrop", "numbers", "names", "faults"]) this[id] = document.getElementById(id);
    this.known = [];
    this.text.addEventListener("input", (event) => {
      this.draw([]);
      this.offer(event.inputType === "insertText");
    });
    this.text.addEventListener("scroll", () => this.follow());
    this.text.addEventListener("keydown", (event) => this.press(event));
    for (const type of ["blur", "pointerdown"]) this.text.addEventListener(type, () => this.offer(false));
    this.names.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      if (event.target.matches("li")) this.complete(event.target.textContent);
    });
  }

  /** Take the server's text, with its faults and notices. Their spans count code points. */
  show(text, marks, known) {
    if (this.text.value !== text) {
      const caret = this.text.selectionStart;
      this.text.value = text;
      this.text.setSelectionRange(caret, caret);
    }
    this.known = known;
    const offset = (points) => [...text].slice(0, points).join("").length;
    const placed = marks.map((mark) => ({ ...mark, span: mark.span && mark.span.map(offset) }));
    this.draw(placed.filter((mark) => mark.span).sort((a, b) => a.span[0] - b.span[0]));
    const none = marks.some((mark) => mark.kind === "fault") ? [] : [element("li", this.faults.dataset.none, "sound")];
    this.faults.replaceChildren(...none, ...placed.map((mark) => this.listed(mark)));
  }

  listed({ kind, message, where, span }) {
    const item = element("li", "", kind);
    if (span) {
      const link = item.appendChild(element("button", `${this.faults.dataset.line} ${where}`));
      link.addEventListener("click", () => {
        this.text.setSelectionRange(span[0], span[0]);
        this.text.focus();
        this.text.setSelectionRange(...span);
      });
    }
    item.append(span || !where ? message : `${where}: ${message}`);
    return item;
  }

  draw(marks) {
    const text = `${this.text.value} \n`;
    const pieces = [];
    let done = 0;
    for (const { span, kind } of marks) {
      const start = Math.max(span[0], done);
      const end = Math.max(span[1], span[0] + 1);
      if (end > start) pieces.push(text.slice(done, start), element("mark", text.slice(start, end), kind));
      done = Math.max(done, end);
    }
    this.backdrop.replaceChildren(...pieces, text.slice(done));
    this.numbers.textContent = this.text.value.split("\n").map((_, line) => line + 1).join("\n");
    this.follow();
  }

  follow() {
    this.backdrop.scrollTo(this.text.scrollLeft, this.text.scrollTop);
    this.numbers.scrollTop = this.text.scrollTop;
  }

  /** The start of a name that stands before the caret. */
  get begun() {
    const caret = this.text.selectionStart;
    return this.text.value.slice(Math.max(0, caret - 80), caret).match(/[\p{L}\p{N}_]*$/u)[0];
  }

  offer(wanted) {
    const begun = wanted ? this.begun : "";
    const fits = (name) => name.toLowerCase().startsWith(begun.toLowerCase());
    const found = begun.length > 1 && !this.known.includes(begun) ? this.known.filter(fits).slice(0, 8) : [];
    this.names.replaceChildren(...found.map((name) => element("li", name)));
    this.names.hidden = !found.length;
    this.choose(0);
    if (!found.length) return;
    const word = new Range();
    word.setStart(this.backdrop.firstChild, this.text.selectionStart - begun.length);
    word.setEnd(this.backdrop.firstChild, this.text.selectionStart);
    const [at, sheet] = [word.getBoundingClientRect(), this.text.getBoundingClientRect()];
    Object.assign(this.names.style, { left: `${at.left - sheet.left}px`, top: `${at.bottom - sheet.top}px` });
  }

  choose(position) {
    const items = [...this.names.children];
    this.chosen = (position + items.length) % items.length;
    items.forEach((item, i) => Object.assign(item, { id: `name-${i}`, role: "option", ariaSelected: i === this.chosen }));
    this.text.setAttribute("aria-activedescendant", items.length ? `name-${this.chosen}` : "");
  }

  complete(name) {
    this.type(name, this.text.selectionStart - this.begun.length);
  }

  type(text, start) {
    this.text.setRangeText(text, start, this.text.selectionEnd, "end");
    this.text.dispatchEvent(new Event("input"));
  }

  /** Tab leaves the editor, unless a name is on offer. Enter keeps the line's indentation. */
  press(event) {
    if (event.isComposing) return;
    const [offering, caret] = [!this.names.hidden, this.text.selectionStart];
    if (offering && ["ArrowDown", "ArrowUp"].includes(event.key)) {
      this.choose(this.chosen + (event.key === "ArrowDown" ? 1 : -1));
    } else if (offering && ["Tab", "Enter"].includes(event.key)) {
      this.complete(this.names.children[this.chosen].textContent);
    } else if (event.key === "Enter") {
      const line = this.text.value.slice(0, caret).split("\n").pop();
      this.type(`\n${line.match(/^[ \t]*/)[0]}`, caret);
    } else {
      if (event.key.length > 1) this.offer(false);
      return;
    }
    event.preventDefault();
  }
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}
