// Shows one pair at a time, and turns to the next at once, without waiting for the server.
// Each press is sent with the card that was on screen.
const SHORTCUTS = { y: "yes", n: "no", s: "skip", u: "undo", r: "redo" };

export default function (component) {
    const { parentElement, data } = component;
    const root = parentElement.querySelector(".wb-deck");
    const [deck, outbox] = [(root.deck ??= {}), Outbox.of(root, component)];
    const buttons = [...root.querySelectorAll("button")];

    // While presses are on their way, the server's cards are older than ours.
    if (!outbox.unsaved.length) Object.assign(deck, { cards: [...data.cards], can: { ...data.can } });

    const isPossible = (action) => deck.can[action] ?? deck.cards.length > 0;

    function draw() {
        const waiting = outbox.unsaved.length ? '<p class="wb-muted">Saving…</p>' : "";
        root.querySelector(".wb-card").innerHTML = deck.cards[0]?.html ?? waiting;
        for (const button of buttons) button.disabled = !isPossible(button.value);
    }

    function press(action) {
        if (!isPossible(action)) return;
        const isAnswer = !(action in deck.can);
        const card = isAnswer ? deck.cards.shift().key : null;
        if (!isAnswer) deck.cards = []; // Only the server knows which card comes back.
        deck.can = { undo: true, redo: !isAnswer };
        outbox.send({ action, card, next: deck.cards[0]?.key ?? null });
        draw();
    }

    for (const button of buttons) button.onclick = () => press(button.value);
    draw();
    return listen(root, (event) => {
        const action = SHORTCUTS[event.key.toLowerCase()];
        if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
        event.stopPropagation(); // Streamlit has its own use for R.
        if (!event.repeat) press(action);
    });
}
