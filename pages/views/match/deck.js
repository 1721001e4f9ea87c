// Shows one card at a time, and turns to the next at once, without waiting for the server.
// Each press is sent with the card that was on screen, again and again until it has been saved.
const SHORTCUTS = { y: "yes", n: "no", s: "skip", u: "undo", r: "redo" };

export default function ({ parentElement, data, setStateValue }) {
    const root = parentElement.querySelector(".wb-deck");
    const deck = (root.deck ??= { name: String(Math.random()), count: 0, unsaved: [] });
    const buttons = [...root.querySelectorAll("button")];

    deck.unsaved = deck.unsaved.filter((press) => press.number > (data.saved[deck.name] ?? 0));
    // While presses are on their way, the server's cards are older than ours.
    if (!deck.unsaved.length) Object.assign(deck, { cards: [...data.cards], can: { ...data.can } });

    const isPossible = (action) => deck.can[action] ?? deck.cards.length > 0;

    function draw() {
        const waiting = deck.unsaved.length ? '<p class="wb-muted">Saving…</p>' : "";
        root.querySelector(".wb-card").innerHTML = deck.cards[0]?.html ?? waiting;
        for (const button of buttons) button.disabled = !isPossible(button.value);
    }

    function press(action) {
        if (!isPossible(action)) return;
        const isAnswer = !(action in deck.can);
        const card = isAnswer ? deck.cards.shift().key : null;
        if (!isAnswer) deck.cards = []; // Only the server knows which card comes back.
        deck.can = { undo: true, redo: !isAnswer };
        deck.unsaved.push({ number: ++deck.count, action, card, next: deck.cards[0]?.key ?? null });
        draw();
        setStateValue("presses", { deck: deck.name, unsaved: [...deck.unsaved] });
    }

    function onKey(event) {
        const isTyping = event.target.closest?.("input:not([type=file]), textarea, [contenteditable]");
        const isCommand = event.ctrlKey || event.metaKey || event.altKey;
        const action = SHORTCUTS[event.key?.toLowerCase()];
        if (!action || isTyping || isCommand || !root.checkVisibility()) return;
        event.stopPropagation(); // Streamlit has its own use for R.
        if (!event.repeat) press(action);
    }

    for (const button of buttons) button.onclick = () => press(button.value);
    window.removeEventListener("keydown", deck.onKey, true);
    window.addEventListener("keydown", (deck.onKey = onKey), true);
    draw();
    return () => window.removeEventListener("keydown", onKey, true);
}
