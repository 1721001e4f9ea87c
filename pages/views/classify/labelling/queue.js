// Shows one text at a time, and turns to the next at once, without waiting for the server.
// The text on screen, and what each key means for it, stay as they are until it is answered.
const DIGITS = 9;
const KEYS = { Enter: "accept", 0: "none", ArrowRight: "skip", ArrowLeft: "undo" };

const folded = (name) => name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const tidied = (typed) => typed.trim().split(/\s+/).join(" ");

function element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children); // A string becomes text, never HTML.
    return made;
}

// Lists the classes that fit what was typed, the closest first, and then a class of that name.
function found(classes, typed) {
    const query = folded(typed);
    const words = query.split(" ");
    const tests = [
        ({ name }) => name === typed,
        ({ name }) => folded(name) === query,
        ({ name }) => folded(name).startsWith(query),
        ({ name }) => words.every((word) => folded(name).includes(word)),
        ({ name, description }) => words.every((w) => folded(`${name} ${description}`).includes(w)),
    ];
    const fitting = [...new Set(tests.flatMap((test) => classes.filter(test)))];
    const isNew = !classes.some(({ name }) => name.toLowerCase() === typed.toLowerCase());
    return isNew ? [...fitting, { name: typed, description: "", isNew }] : fitting;
}

// Up to nine classes keep their digits, for the fingers to learn. Of more, the likeliest get them.
function offered(classes, card) {
    const numbered = (choice, n) => ({ ...choice, digit: n + 1 });
    if (classes.length <= DIGITS) return classes.map(numbered);
    const likely = card.chances.flatMap(([name]) => classes.filter((c) => c.name === name));
    const others = classes.filter((choice) => !likely.includes(choice));
    return [...likely.map(numbered), ...others.sort((a, b) => a.name.localeCompare(b.name))];
}

class Queue {
    cards = [];
    history = []; // The cards that Undo can bring back, the latest last.
    marked = 0; // Which of the classes that fit the typing Enter would choose.

    constructor(root) {
        this.root = root;
        this.search = root.querySelector("input");
        this.search.oninput = () => this.typed();
        this.buttons = [...root.querySelectorAll(".wb-buttons button")];
        for (const button of this.buttons) button.onclick = () => this.press(button.value);
    }

    update(data, outbox) {
        const { unsaved } = (this.outbox = outbox);
        const added = (this.classes ?? []).filter((c) => unsaved.some((p) => p.label === c.name));
        const isListed = ({ name }) => data.classes.some((known) => known.name === name);
        this.classes = [...data.classes, ...added.filter((choice) => !isListed(choice))];
        this.ending = data.ending;
        if (!unsaved.length && !this.history.length) this.history = [...data.history];
        // The server's cards were chosen before it knew of the presses that are on their way.
        const kept = this.cards.filter((card, n) => !n || card.isPinned);
        const gone = new Set([...kept.map((card) => card.key), ...unsaved.map((p) => p.card)]);
        const fresh = data.cards.filter((card) => !gone.has(card.key));
        // A random text whose turn has come goes next, or fast answers would keep putting it off.
        const isDue = (card) => card.isAudit && data.cards.indexOf(card) <= gone.size;
        const due = fresh.filter(isDue).map((card) => ({ ...card, isPinned: true }));
        this.cards = [...kept, ...due, ...fresh.filter((card) => !isDue(card))];
        this.draw();
    }

    isPossible(action) {
        if (action === "undo") return this.history.length > 0;
        return action === "accept" ? Boolean(this.cards[0]?.guess) : this.cards.length > 0;
    }

    press(action, label = null) {
        if (!this.isPossible(action)) {
            if (action === "accept" && this.cards.length) this.say("There is no guess to accept. Choose a class.");
            return;
        }
        if (action === "undo") this.undo();
        else if (action === "accept") this.answer("label", this.cards[0].guess);
        else this.answer(action, label);
        this.search.value = "";
        this.root.focus({ preventScroll: true });
        this.draw();
    }

    answer(action, label) {
        const card = this.cards.shift();
        this.history.push(card);
        if (label && !this.classes.some(({ name }) => name === label)) {
            this.classes.push({ name: label, description: "" });
        }
        this.outbox.send({ action, card: card.key, label });
        const verdict = { label, none: "None of these", skip: "Skipped" }[action];
        this.say(element("strong", "", `${verdict}: `), card.opening);
    }

    undo() {
        const card = this.history.pop();
        this.cards = [{ ...card, isPinned: true }, ...this.cards.filter(({ key }) => key !== card.key)];
        this.outbox.send({ action: "undo", card: card.key, label: null });
        this.say("Taken back. This text is open again.");
    }

    typed() {
        this.marked = 0;
        if (!this.search.value) this.root.focus({ preventScroll: true });
        this.drawChoices();
    }

    onKey(event) {
        if (event.isComposing || event.metaKey || event.ctrlKey !== event.altKey) return; // Both is AltGr.
        const { key, target } = event;
        if (target === this.search) return this.onKeyInSearch(event);
        const isForAnother = key.startsWith("Arrow") ? "[role=tab], [role=slider]" : "button, a, summary";
        if (key.length > 1 && target.closest?.(isForAnother)) return;
        if (key in KEYS || /^[1-9]$/.test(key)) {
            event.preventDefault();
            const choice = this.choices.find(({ digit }) => String(digit) === key);
            if (event.repeat) return;
            if (key in KEYS) this.press(KEYS[key]);
            else if (choice) this.press("label", choice.name);
        } else if (key === "Dead" || /^\S$/u.test(key)) {
            if (key === "/") event.preventDefault(); // It opens the box for a name with a digit first.
            event.stopPropagation(); // Streamlit has its own uses for R and C.
            this.search.focus({ preventScroll: true });
        }
    }

    onKeyInSearch(event) {
        const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
        if (event.key === "Escape") {
            this.search.value = "";
            this.typed();
        } else if (event.key === "Enter" && !event.repeat) {
            if (!tidied(this.search.value)) this.press("accept");
            else if (this.choices.length) this.press("label", this.choices[this.marked].name);
        } else if (step) {
            event.preventDefault();
            this.marked = Math.max(0, Math.min(this.marked + step, this.choices.length - 1));
            this.drawChoices();
        }
    }

    say(...parts) {
        this.root.querySelector(".wb-said").replaceChildren(...parts);
    }

    draw() {
        for (const button of this.buttons) button.disabled = !this.isPossible(button.value);
        const [card, place] = [this.cards[0], this.root.querySelector(".wb-card")];
        if (card && card === this.drawn) return;
        this.drawn = card;
        this.search.disabled = !card;
        place.dataset.key = card?.key ?? "";
        place.scrollTop = this.marked = 0;
        if (card) place.innerHTML = card.html;
        else place.replaceChildren(this.outbox.unsaved.length ? "Fetching more texts…" : this.ending);
        this.drawChoices();
    }

    drawChoices() {
        const [card, typed] = [this.cards[0], tidied(this.search.value)];
        this.choices = !card ? [] : typed ? found(this.classes, typed) : offered(this.classes, card);
        const buttons = this.choices.map((choice, n) =>
            this.button(choice, typed ? n === this.marked : choice.name === card.guess),
        );
        const list = this.root.querySelector(".wb-choices");
        list.replaceChildren(...buttons);
        list.scrollTop = typed && buttons.length ? buttons[this.marked].offsetTop - list.clientHeight / 2 : 0;
    }

    button({ name, description, digit, isNew }, isForEnter) {
        const chance = new Map(this.cards[0].chances).get(name);
        const button = element(
            "button",
            isForEnter ? "marked" : "",
            element("kbd", "", digit ?? ""),
            element("span", "name", isNew ? `Add “${name}” as a new class` : name),
            element("span", "about", description),
            element("kbd", "enter", isForEnter ? "Enter" : ""),
            element("span", "chance", chance === undefined ? "" : `${Math.round(100 * chance)}%`),
        );
        button.title = description;
        button.style.setProperty("--share", `${100 * (chance ?? 0)}%`);
        button.onclick = () => this.press("label", name);
        return button;
    }
}

export default function (component) {
    const root = component.parentElement.querySelector(".wb-deck");
    // The tab that was just chosen has the focus, and would take the arrow keys.
    if (!root.queue) root.focus({ preventScroll: true });
    const queue = (root.queue ??= new Queue(root));
    queue.update(component.data, Outbox.of(root, component));
    return listen(root, (event) => queue.onKey(event));
}
