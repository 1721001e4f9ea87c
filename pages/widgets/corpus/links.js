// Tells the server of a word that is clicked: a link, or a label or a point in a chart of words.
function wordInChart(chart, { clientX: x, clientY: y }) {
    const label = [...chart.querySelectorAll(".textpoint text, .ytick text")].find((text) => {
        const box = text.getBoundingClientRect();
        return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
    });
    const labelled = chart.data.find((trace) => trace.customdata?.includes(label?.textContent));
    return labelled ? label.textContent : chart._hoverdata?.[0]?.customdata;
}

export default function ({ setTriggerValue }) {
    function listener(event) {
        if (event.type === "keydown" && event.key !== "Enter") return;
        const link = event.target.closest?.("a[data-word]");
        const isChrome = event.target.closest?.(".modebar, .legend");
        const chart = !isChrome && event.target.closest?.("[class*=st-key-words-] .js-plotly-plot");
        const clicked = link ? { ...link.dataset } : { word: chart && wordInChart(chart, event) };
        if (clicked.word) setTriggerValue("word", clicked);
    }
    const kinds = ["click", "keydown"];
    kinds.forEach((kind) => document.addEventListener(kind, listener, true));
    return () => kinds.forEach((kind) => document.removeEventListener(kind, listener, true));
}
