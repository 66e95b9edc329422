// Lists the text and tables that collide, are cut off or are too small on the open page, in every frame of every slider.
() => {
  const faults = new Set();

  // A text's box is taller than its letters, by more in some fonts, so keep only the band that they fill.
  const letters = text => {
    const { left, right, top, bottom, width, height } = text.getBoundingClientRect();
    const upright = text.getAttribute("transform")?.includes("rotate");
    const { a, b } = text.getScreenCTM() ?? { a: 0, b: 0 };
    const band = 0.75 * Math.hypot(a, b) * parseFloat(getComputedStyle(text).fontSize);
    const [dx, dy] = upright ? [(width - band) / 2, 0] : [0, (height - band) / 2];
    const words = text.textContent;
    return { words, left: left + dx, right: right - dx, top: top + dy, bottom: bottom - dy };
  };
  const checkDrawings = root => {
    for (const drawing of root.querySelectorAll(".dp-panel > svg")) {
      const frame = drawing.getBoundingClientRect();
      const name = drawing.ariaLabel.slice(0, 40);
      const texts = [...drawing.querySelectorAll("text")];
      const shrunk = frame.width / drawing.viewBox.baseVal.width;
      const smallest = shrunk * Math.min(...texts.map(t => parseFloat(getComputedStyle(t).fontSize)));
      if (shrunk && smallest < 10) faults.add(`text of ${Math.floor(smallest)} px in: ${name}`);
      const boxes = texts.map(letters);
      boxes.forEach((a, i) => {
        const beyond = Math.max(
          frame.left - a.left, a.right - frame.right, frame.top - a.top, a.bottom - frame.bottom);
        if (beyond > 4) faults.add(`"${a.words}" sticks out of: ${name}`);
        for (const b of boxes.slice(0, i)) {
          if (a.left < b.right + 1 && b.left < a.right + 1 && a.top < b.bottom && b.top < a.bottom) {
            faults.add(`"${a.words}" touches "${b.words}" in: ${name}`);
          }
        }
      });
    }
  };

  checkDrawings(document);
  for (const slider of document.querySelectorAll(".dp-slider")) {
    const { pieces, frames } = JSON.parse(slider.querySelector("script").textContent);
    const stage = slider.querySelector(".dp-frame");
    const first = stage.innerHTML;
    stage.style.cssText = "contain: strict; height: 900px"; // or each frame lays out the whole page
    for (const frame of frames) {
      stage.innerHTML = frame.map(n => pieces[n]).join("");
      checkDrawings(stage);
    }
    stage.innerHTML = first;
    stage.style.cssText = "";
  }
  for (const { typesetRoot, math } of window.MathJax?.startup?.document.math ?? []) {
    const box = typesetRoot.closest("div.math");
    if (box && box.scrollWidth > box.clientWidth + 2) faults.add(`cut off: ${math}`);
  }
  for (const box of document.querySelectorAll(".pst-scrollable-table-container, .cell_input pre")) {
    if (box.scrollWidth > box.clientWidth) faults.add(`cut off: ${box.textContent.slice(0, 60)}`);
  }
  return [...faults];
}
