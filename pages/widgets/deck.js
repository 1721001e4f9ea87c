// What every deck needs: an outbox for its presses, and the keyboard. A deck's own script follows.

// Each press is sent again and again, with all the later ones, until the server has saved it.
class Outbox {
    name = String(Math.random());
    count = 0;
    unsaved = [];

    static of(root, { data, setStateValue }) {
        const outbox = (root.outbox ??= new Outbox());
        const lastSaved = data.saved[outbox.name] ?? 0;
        outbox.unsaved = outbox.unsaved.filter((press) => press.number > lastSaved);
        outbox.setStateValue = setStateValue;
        return outbox;
    }

    send(press) {
        this.unsaved.push({ number: ++this.count, ...press });
        this.setStateValue("presses", { deck: this.name, unsaved: [...this.unsaved] });
    }
}

// Passes on the keys that are not typed into a field elsewhere. Returns a function that stops it.
function listen(root, onKey) {
    function listener(event) {
        const field = event.target.closest?.("input:not([type=file]), textarea, [contenteditable]");
        if (event.key && (!field || root.contains(field)) && root.checkVisibility()) onKey(event);
    }
    window.removeEventListener("keydown", root.listener, true);
    window.addEventListener("keydown", (root.listener = listener), true);
    return () => window.removeEventListener("keydown", listener, true);
}
