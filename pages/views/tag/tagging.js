// Shows one sentence at a time. Its tags are changed in the browser, and sent when it is accepted.
const COLOURS = ["#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00", "#969696"];
const ACTIONS = { Enter: "accept", 0: "clear", Backspace: "clear", s: "skip", u: "back" };

function element(tag, className, text = "") {
    return Object.assign(document.createElement(tag), { className, textContent: text });
}

export default function (component) {
    const { parentElement, data } = component;
    const root = parentElement.querySelector(".wb-deck");
    const outbox = Outbox.of(root, component);
    const deck = (root.deck ??= { cards: [], earlier: data.earlier, from: 0, to: 0 });
    const [line, menu] = [".wb-tokens", ".wb-types"].map((name) => root.querySelector(name));

    // A card that a person has marked keeps its tags, and so does the one on screen until the model changes.
    const kept = deck.cards.filter((card, n) => card.isMarked || (n === 0 && deck.model === data.model));
    deck.model = data.model;
    const seen = new Set([...kept, ...deck.earlier].map((card) => card.text));
    deck.cards = [...kept, ...data.cards.filter((card) => !seen.has(card.text))];

    const colourOf = (type) => COLOURS[Math.max(data.types.indexOf(type), 0) % COLOURS.length];
    const selection = () => [Math.min(deck.from, deck.to), Math.max(deck.from, deck.to)];

    function showSelection() {
        const [first, last] = selection();
        line.querySelectorAll(".token").forEach((word, n) => word.classList.toggle("selected", first <= n && n <= last));
    }

    function draw() {
        const card = deck.cards[0];
        line.replaceChildren();
        if (!card) line.append(element("span", "wb-muted", outbox.unsaved.length ? "Saving…" : "None is left."));
        card?.tokens.forEach((token, n) => {
            const [word, type] = [element("span", "token", token), card.tags[n].slice(2)];
            word.dataset.number = n;
            if (card.tags[n].startsWith("B-")) {
                line.append(element("mark", ""), " ");
                line.lastElementChild.style.background = `${colourOf(type)}55`;
            }
            (type ? line.lastElementChild : line).append(word, " ");
            if (type && !card.tags[n + 1]?.startsWith("I-")) line.lastElementChild.append(element("small", "", type));
        });
        showSelection();
        for (const button of root.querySelectorAll("button[value]")) {
            button.disabled = button.value === "back" ? !deck.earlier.length : !card;
        }
    }

    function mark(type) {
        const [card, [first, last]] = [deck.cards[0], selection()];
        if (!card) return;
        card.isMarked = true;
        card.tags = card.tags.map((tag, n) => {
            if (n === last + 1) return tag.replace(/^I-/, "B-");
            if (n < first || n > last) return tag;
            return type ? `${n === first ? "B" : "I"}-${type}` : "O";
        });
        deck.from = deck.to = Math.min(last + 1, card.tokens.length - 1);
        draw();
    }

    function act(action) {
        if (action === "clear") return mark("");
        const card = action === "back" ? deck.earlier.pop() : deck.cards.shift();
        if (!card) return;
        if (action === "back") {
            const tags = card.tags.length ? card.tags : card.tokens.map(() => "O");
            deck.cards.unshift({ ...card, tags, isMarked: true });
        } else {
            deck.earlier.push(card);
            outbox.send({ answer: { text: card.text, tokens: card.tokens, tags: action === "skip" ? [] : card.tags } });
        }
        deck.from = deck.to = 0;
        draw();
    }

    function select(number, extends_) {
        deck.to = Math.max(0, Math.min(number, (deck.cards[0]?.tokens.length ?? 1) - 1));
        if (!extends_) deck.from = deck.to;
        showSelection();
    }

    menu.replaceChildren(...data.types.map((type, n) => {
        const button = element("button", "", type);
        if (n < 9) button.append(element("kbd", "", n + 1));
        button.style.background = `${colourOf(type)}55`;
        button.onclick = () => mark(type);
        return button;
    }));
    for (const button of root.querySelectorAll("button[value]")) button.onclick = () => act(button.value);
    line.onpointerdown = line.onpointermove = (event) => {
        const number = document.elementFromPoint(event.clientX, event.clientY)?.dataset.number;
        if (number && event.buttons) select(Number(number), event.type === "pointermove" || event.shiftKey);
    };
    root.onclick = () => root.focus({ preventScroll: true }); // So that Enter presses no button again.
    draw();
    return listen(root, (event) => {
        const isOnControl = event.key === "Enter" && event.target.closest?.("button:not([role=tab]), a");
        if (event.ctrlKey || event.metaKey || event.altKey || isOnControl) return;
        const [step, action] = [{ ArrowLeft: -1, ArrowRight: 1 }[event.key], ACTIONS[event.key] ?? ACTIONS[event.key.toLowerCase()]];
        const type = /^[1-9]$/.test(event.key) && data.types[event.key - 1];
        if (!step && !action && !type) return;
        event.preventDefault();
        event.stopPropagation(); // The tabs have their own use for the arrows.
        if (step) select(deck.to + step, event.shiftKey);
        else if (type) mark(type);
        else if (!event.repeat) act(action);
    });
}
