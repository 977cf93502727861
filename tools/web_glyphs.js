// Runs in the page: fills its <article>, and measures its visible text. See render_web_pages.py.
({ style, body, language, document: source, start }) => {
  document.documentElement.lang = language;
  document.head.innerHTML = `<style>${style}</style>`;
  document.body.innerHTML = body;

  const article = document.querySelector("article");
  if (article) {
    const parsed = new DOMParser().parseFromString(source, "text/html").body;
    // These draw text that no Range reaches, or load something.
    const unwanted = "script,style,link,img,svg,object,iframe,input,select,textarea,button";
    for (const element of parsed.querySelectorAll(unwanted)) element.remove();
    for (const element of parsed.querySelectorAll("*"))
      for (const name of element.getAttributeNames())
        if (!name.endsWith("span")) element.removeAttribute(name);
    for (const list of parsed.querySelectorAll("ul,ol"))
      [...list.children].forEach((item, i) =>
        item.prepend(list.tagName === "OL" ? `${i + 1}. ` : "• "));
    const kinds = "h1,h2,h3,h4,p,pre,table,ul,ol,dl";
    const blocks = [...parsed.querySelectorAll(kinds)].filter(
      (block) => !block.parentElement.closest(kinds));
    for (const block of blocks.slice(Math.floor(start * Math.max(0, blocks.length - 10)))) {
      article.append(block);
      if (article.textContent.length > 7000) break;
    }
  }

  const sides = (r) => [r.left, r.top, r.right, r.bottom];
  const common = (a, b) => a.map((value, i) => (i < 2 ? Math.max : Math.min)(value, b[i]));
  const area = (b) => Math.max(0, b[2] - b[0]) * Math.max(0, b[3] - b[1]);
  const screen = [0, 0, innerWidth, innerHeight];
  const cover = document.querySelector(".cover");
  const covered = cover && sides(cover.getBoundingClientRect());
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  const range = new Range();
  const rectangles = (node, from, length) => {
    range.setStart(node, from);
    range.setEnd(node, from + length);
    return [...range.getClientRects()].filter((r) => r.width && r.height).map(sides);
  };
  const pieces = /\s+|[^\s\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]+|./gu;

  const glyphs = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  let afterSpace = false, lastBlock = null;
  for (let node; (node = walker.nextNode()); ) {
    if (!rectangles(node, 0, node.length).some((box) => area(common(box, screen)))) {
      afterSpace = true;
      continue;
    }
    const css = getComputedStyle(node.parentElement);
    const em = parseFloat(css.fontSize), vertical = css.writingMode !== "horizontal-tb";
    canvas.font = `${css.fontStyle} ${css.fontWeight} ${css.fontSize} ${css.fontFamily}`;
    let clip = screen, block = null;
    for (let parent = node.parentElement; parent !== document.body; parent = parent.parentElement) {
      const { display, overflow } = getComputedStyle(parent);
      if (display !== "inline") block ??= parent;
      if (overflow === "hidden") clip = common(clip, sides(parent.getBoundingClientRect()));
    }
    afterSpace ||= block !== lastBlock;
    lastBlock = block;

    const add = (text, cell) => {
      let ink;
      if (vertical) {
        const middle = (cell[0] + cell[2]) / 2;
        ink = [middle - 0.6 * em, cell[1], middle + 0.6 * em, cell[3]];
      } else {
        const m = canvas.measureText(text), baseline = cell[1] + m.fontBoundingBoxAscent;
        ink = [
          cell[0] - m.actualBoundingBoxLeft, baseline - m.actualBoundingBoxAscent,
          cell[2] + m.actualBoundingBoxRight - m.width, baseline + m.actualBoundingBoxDescent,
        ];
      }
      const shown = common(ink, clip);
      const hidden = cover && !cover.contains(node) ? area(common(shown, covered)) : 0;
      const isCut = area(shown) - hidden < 0.98 * area(ink);
      const isVisible = area(shown) > hidden;
      if (hidden && shown[1] >= covered[1] && shown[3] <= covered[3]) {
        if (shown[2] <= covered[2]) shown[2] = covered[0];
        else if (shown[0] >= covered[0]) shown[0] = covered[2];
      }
      if (isVisible) glyphs.push([text, cell, shown, em, afterSpace, vertical, isCut]);
      afterSpace = false;
    };
    for (const { 0: piece, index } of node.data.matchAll(pieces)) {
      if (!piece.trim()) {
        afterSpace = true;
        continue;
      }
      const cells = rectangles(node, index, piece.length);
      if (cells.length === 1) add(piece, cells[0]);
      else  // it wraps
        for (const letter of piece.matchAll(/./gu))
          for (const cell of rectangles(node, index + letter.index, letter[0].length).slice(-1))
            add(letter[0], cell);
    }
  }
  return JSON.stringify(glyphs);
}
