// The source, word by word: what the summary kept, and the phrases that must stay.

const MOST_SHOWN = 20_000; // A token is an element, and each move of the slider visits them all.
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

export class Source {
  #text = "";
  #tokens = [];
  #words = [];
  #cursor;

  constructor(view, list, onChange) {
    Object.assign(this, { view, list, onChange });
    view.addEventListener("click", (event) => this.#click(event.target));
    view.addEventListener("keydown", (event) => this.#press(event));
  }

  get phrases() {
    return this.#runs().map((run) => this.#phrase(run));
  }

  /** Show a new text. Phrases that it still holds stay pinned. */
  show(text) {
    const phrases = this.phrases;
    this.#text = text;
    this.#tokens = tokenize(text);
    this.#words = this.#tokens.filter((token) => token.isWord);
    this.view.replaceChildren(...this.#tokens.map((token) => token.element));
    if (text.length > MOST_SHOWN) this.view.append(" … (the rest is read, but not shown)");
    if (this.#words.length) this.#moveTo(this.#words[0]);
    for (const phrase of phrases.filter((each) => text.includes(each))) {
      const from = text.indexOf(phrase);
      for (const word of this.#words) {
        word.isPinned ||= word.index >= from && word.index < from + phrase.length;
      }
    }
    this.#drawPins();
  }

  mark(spans) {
    for (const { element, start, end } of this.#tokens) {
      element.classList.toggle("kept", spans.some(([from, to]) => from < end && start < to));
    }
  }

  #click(target) {
    const selection = getSelection();
    if (selection.isCollapsed) {
      const word = this.#words.find(({ element }) => element === target);
      if (word) this.#pin([word], !word.isPinned);
      return;
    }
    const selected = this.#words.filter(({ element }) => overlaps(selection, element.firstChild));
    selection.removeAllRanges();
    if (selected.length) this.#pin(selected, true);
  }

  #press(event) {
    const at = this.#words.indexOf(this.#cursor);
    const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: this.#words.length - 1 };
    if (event.key === "Enter" || event.key === " ") {
      this.#pin([this.#cursor], !this.#cursor.isPinned);
    } else if (event.key in moves && !event.altKey) {
      this.#moveTo(this.#words[moves[event.key]] ?? this.#cursor).focus();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** One word at a time is a stop for the Tab key. */
  #moveTo(word) {
    if (this.#cursor) this.#cursor.element.tabIndex = -1;
    this.#cursor = word;
    word.element.tabIndex = 0;
    return word.element;
  }

  #pin(words, isPinned) {
    for (const word of words) word.isPinned = isPinned;
    this.#moveTo(words[0]).focus({ preventScroll: true });
    this.#drawPins();
    this.onChange();
  }

  /** Pinned words side by side are one phrase, unless a sentence or line ends between them. */
  #runs() {
    const runs = [];
    this.#words.forEach((word, at) => {
      if (!word.isPinned) return;
      const before = this.#words[at - 1];
      const gap = before?.isPinned && this.#text.slice(before.index + before.size, word.index);
      if (before?.isPinned && !/[.!?]\s|\n/.test(gap)) runs.at(-1).push(word);
      else runs.push([word]);
    });
    return runs;
  }

  #phrase(run) {
    return this.#text.slice(run[0].index, run.at(-1).index + run.at(-1).size);
  }

  #drawPins() {
    const runs = this.#runs();
    for (const { element, index, isWord, isPinned } of this.#tokens) {
      const isInside = runs.some((run) => run[0].index <= index && index <= run.at(-1).index);
      element.classList.toggle("pinned", isInside);
      if (isWord) element.ariaPressed = String(isPinned);
    }
    this.list.replaceChildren(...runs.map((run) => this.#chip(run)));
  }

  #chip(run) {
    const item = document.createElement("li");
    const button = item.appendChild(document.createElement("button"));
    button.textContent = this.#phrase(run);
    button.ariaLabel = `Stop keeping ${button.textContent}`;
    button.addEventListener("click", () => this.#pin(run, false));
    return item;
  }
}

/** `index` and `size` count UTF-16 units, as strings do; `start` and `end` count code points, as
 * the server's spans do. */
function tokenize(text) {
  const tokens = [];
  let end = 0;
  for (const { segment, index, isWordLike } of segmenter.segment(text.slice(0, MOST_SHOWN))) {
    const element = document.createElement("span");
    element.textContent = segment;
    if (isWordLike) Object.assign(element, { role: "button", tabIndex: -1 });
    const start = end;
    end += [...segment].length;
    const size = segment.length;
    tokens.push({ element, index, size, start, end, isWord: isWordLike, isPinned: false });
  }
  return tokens;
}

/** A selection that only touches the edge of a word does not hold it. */
function overlaps(selection, node) {
  const range = selection.getRangeAt(0);
  const endsBefore = range.endContainer === node && range.endOffset === 0;
  const startsAfter = range.startContainer === node && range.startOffset === node.length;
  return range.intersectsNode(node) && !endsBefore && !startsAfter;
}
