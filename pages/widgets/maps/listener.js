// Tells the server of a lasso's outline or a clicked point, and keeps the map's names readable.
// Streamlit's own selection would send every selected point, and takes no click beside a lasso.
const MOST_WORDS = 220; // That are written out, once few enough are in view.

function hideOverlaps(chart) {
    const shown = [];
    for (const name of chart.querySelectorAll(".annotation, .annotation-scene, .textpoint")) {
        const box = (name.querySelector("text") ?? name).getBoundingClientRect();
        const isCovered = !name.querySelector(".annotation-arrow-g") && shown.some((other) =>
            box.left < other.right + 4 && other.left < box.right + 4 &&
            box.top < other.bottom && other.top < box.bottom);
        name.style.visibility = isCovered ? "hidden" : "";
        if (!isCovered) shown.push(box);
    }
}

function writeWordsInView(chart) {
    const { xaxis, yaxis } = chart.layout;
    if (!xaxis?.range || chart.layout.scene) return;
    const isIn = (value, axis) => axis.range[0] < value && value < axis.range[1];
    const points = chart._fullData.filter((trace) => trace.customdata).flatMap((trace) =>
        Array.from(trace.x, (x, n) => n)
            .filter((n) => isIn(trace.x[n], xaxis) && isIn(trace.y[n], yaxis))
            .map((n) => ({ x: trace.x[n], y: trace.y[n], text: trace.text[n], row: trace.customdata[n] })));
    const isClose = points.length < 12 * MOST_WORDS && (!xaxis.autorange || points.length < MOST_WORDS);
    const words = isClose ? points.sort((a, b) => a.row - b.row).slice(0, MOST_WORDS) : [];
    const column = (name) => words.map((word) => word[name]);
    const number = chart.data.findIndex((trace) => trace.name === "words in view");
    if (number < 0 || String(chart.data[number].text ?? "") === String(column("text"))) return;
    window.Plotly.restyle(chart, { x: [column("x")], y: [column("y")], text: [column("text")] }, [number]);
}

// Streamlit calls this again whenever `data` changes, so all that lasts is kept on the element.
export default function ({ parentElement, data, setStateValue }) {
    const isRedrawn = parentElement.map && parentElement.map.data.drawing !== data.drawing;
    const map = (parentElement.map ??= listen(parentElement));
    Object.assign(map, { data, setStateValue });
    if (isRedrawn) setStateValue("gesture", {});
    return () => { map.stop(); delete parentElement.map; };
}

function listen(element) {
    const send = (gesture) => element.map?.setStateValue("gesture", { drawing: element.map.data.drawing, ...gesture });
    let chart = null, clickedAt = 0;
    const handlers = {
        plotly_selected(event) {
            const { x, y } = event?.lassoPoints ?? {};
            if (x) send({ lasso: x.map((across, n) => [across, y[n]]) });
        },
        plotly_click(event) {
            clickedAt = Date.now();
            send({ clicked: event.points[0].customdata });
        },
        plotly_deselect() {
            if (Date.now() - clickedAt > 500) send({});
        },
        plotly_afterplot() {
            hideOverlaps(chart);
            if (element.map?.data.areWords) setTimeout(() => chart._fullData && writeWordsInView(chart));
        },
    };
    const detach = () => Object.entries(handlers).forEach(([name, act]) => chart?.removeListener?.(name, act));

    function attach() { // Streamlit draws the chart when it likes, and may replace it.
        const now = document.querySelector(`.st-key-${element.map?.data.chart} .js-plotly-plot`);
        if (now?.layout?.scene) hideOverlaps(now); // A scene moves its names without an event.
        if (!now?.on || (now === chart && now._ev.listeners("plotly_click").includes(handlers.plotly_click))) return;
        detach();
        chart = now;
        Object.entries(handlers).forEach(([name, act]) => chart.on(name, act));
        chart.dataset.listening = "true";
        handlers.plotly_afterplot();
    }

    const timer = setInterval(attach, 150);
    return { stop() { clearInterval(timer); detach(); } };
}
