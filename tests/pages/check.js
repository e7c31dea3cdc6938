// Runs inside a report, and leaves its complaints in the body's `data-faults`.
addEventListener("load", () => {
    const faults = [];
    const overlap = (a, b) =>
        Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;

    if (performance.getEntriesByType("resource").length) faults.push("it loads other files");
    if (document.documentElement.scrollWidth > innerWidth) faults.push("it scrolls sideways");
    const figures = [...document.querySelectorAll("figure")];
    if (!figures.length) faults.push("it has no figure");
    for (const figure of figures) {
        const svg = figure.querySelector("svg");
        const frame = svg.getBoundingClientRect();
        if (frame.width < 300 || frame.height < 60) faults.push(`${figure.id} is too small`);
        if (new DOMParser().parseFromString(svg.outerHTML, "image/svg+xml").querySelector("parsererror")) {
            faults.push(`${figure.id} is not well-formed`);
        }
        const labels = [...svg.querySelectorAll("text")]
            .map((text) => [text.textContent.trim(), text.getBoundingClientRect()])
            .filter(([words]) => words);
        labels.forEach(([words, box], index) => {
            if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1 || box.bottom > frame.bottom + 1) {
                faults.push(`${figure.id}: ${words} is cut off`);
            }
            for (const [other] of labels.slice(0, index).filter(([, earlier]) => overlap(box, earlier))) {
                faults.push(`${figure.id}: ${words} covers ${other}`);
            }
        });
    }
    document.body.dataset.faults = faults.join("; ");
});
