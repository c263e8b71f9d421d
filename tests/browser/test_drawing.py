"""Redrawing a page gives what drawing it afresh would, and keeps what a person has done."""

_REDRAWN = """async () => {
    const { element, h, render } = await import("/static/js/lib/dom.js");
    let seed = 1;
    const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
    const pick = (...options) => options[below(options.length)];
    const tree = (depth) => {
        const keys = ["a", "b", "c", "d", "e"];
        const child = () => {
            if (!below(4)) return pick("<b>", "text", 0, "", false, null, [7, ["x"]]);
            const props = {
                key: below(2) ? keys.splice(below(keys.length), 1)[0] : undefined,
                class: pick("on", false, ["on", "off"]),
                title: pick("one", "two", null),
                hidden: pick(true, false),
                "aria-pressed": pick(true, false, null),
                style: pick({ width: "1px" }, { width: "2px", top: "0px" }, undefined),
            };
            return h(pick("p", "span.small", ".row", "button"), props, depth && tree(depth - 1));
        };
        return Array.from({ length: below(6) }, child);
    };
    const shown = (node) => node.data ?? [
        node.tagName, node.style.width, node.style.top,
        [...node.attributes].filter((a) => a.name !== "style").map((a) => a.name + a.value).sort(),
        [...node.childNodes].map(shown),
    ];
    const page = element(h("div"));
    return Array.from({ length: 300 }, () => {
        const wanted = tree(2);
        render(page, wanted);
        return [page, element(h("div", wanted))].map((one) => JSON.stringify(shown(one)));
    });
}"""
_TYPED = """async () => {
    const { element, h, render } = await import("/static/js/lib/dom.js");
    const page = document.body.appendChild(element(h("div")));
    const pressed = [];
    const draw = (value, first) => render(page, first && h("p", { key: first }, first),
        h("input", { key: "name", value, onclick: () => pressed.push(value) }));
    draw("a");
    const input = page.firstChild;
    input.focus();
    input.value = "typed";
    draw("a", "news");
    const kept = [input.value, document.activeElement === input];
    draw("b");
    input.click();
    return [...kept, input.value, pressed];
}"""


def test_a_redrawn_tree_equals_a_new_one_and_keeps_what_was_typed(visit, server):
    page = visit(f"{server.url}/roller")
    pairs = page.evaluate(_REDRAWN)
    assert len({fresh for _, fresh in pairs}) > 200
    assert all(redrawn == fresh for redrawn, fresh in pairs)
    assert page.evaluate(_TYPED) == ["typed", True, "b", ["b"]]
