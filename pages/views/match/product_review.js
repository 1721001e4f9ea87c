// Shows one product at a time. After a split or a merge only the server knows the next card, and
// until it comes no key does anything, so none can reach a product that was never on screen.
const SHORTCUTS = { y: "confirm", m: "merge", s: "skip", u: "undo" };

export default function (component) {
    const { parentElement, data } = component;
    const root = parentElement.querySelector(".wb-deck");
    const [deck, outbox] = [(root.deck ??= {}), Outbox.of(root, component)];
    const place = root.querySelector(".wb-card");

    if (!outbox.unsaved.length) Object.assign(deck, { cards: [...data.cards], canUndo: data.canUndo });

    function draw() {
        const html = deck.cards[0]?.html ?? (outbox.unsaved.length ? '<p class="wb-muted">Saving…</p>' : "");
        if (html !== place.drawn) place.innerHTML = place.drawn = html; // An open fold stays open.
        for (const button of root.querySelectorAll("button")) {
            button.disabled = button.value === "undo" ? !deck.canUndo : !deck.cards.length;
            button.onclick = () => press(button);
        }
    }

    function press(button) {
        if (!button || button.disabled) return;
        const [action, card] = [button.value, deck.cards.shift()];
        if (action !== "confirm" && action !== "skip") deck.cards = [];
        deck.canUndo ||= action !== "skip";
        const { row, other } = card ?? {};
        outbox.send({ action, row, other, offer: button.dataset.row, next: deck.cards[0]?.row });
        draw();
    }

    draw();
    return listen(root, (event) => {
        const [action, number] = [SHORTCUTS[event.key.toLowerCase()], /^[1-9]$/.exec(event.key)];
        if (!(action || number) || event.ctrlKey || event.metaKey || event.altKey) return;
        event.stopPropagation();
        const buttons = root.querySelectorAll(`button[value=${action ?? "split"}]`);
        if (!event.repeat) press(buttons[number ? number[0] - 1 : 0]);
    });
}
