"""The tables of `docs/accuracy.md`, made from the stored results."""

from benchmarks import docs
from benchmarks.pages import peers
from ocr_orient.manifest import PAGE_DOMAINS


def write(stored, protocol):
    for table in (beside_peers, turns, skew, harm, ablation):
        docs.write_table("accuracy.md", table.__name__, *table(stored))
    docs.write_table("accuracy.md", "any_angle", *any_angle(protocol))


def beside_peers(stored):
    times, wrong = stored["speed"]["ms"], stored["all_methods"]
    header = ["Method", "Wrong, quarter turns", "Wrong, any angle", *(f"ms, {c}" for c in times)]
    return header, [
        [method, _percent(wrong["quarter"][method]), _percent(wrong["any"][method])]
        + [f"{case[method]:.{2 if case[method] < 20 else 0}f}" for case in times.values()]
        for method in peers.COMPARED
    ]


def turns(stored):
    def wrong(entry):
        low, high = (100 * entry[end] for end in ("low", "high"))
        return f"{entry['sum']:.0f}, {100 * entry['mean']:.2f}% ({low:.1f} to {high:.1f})"

    names = {name: name for name in PAGE_DOMAINS} | {"pages": "**Those four**"}
    rows = []
    for name, title in (names | {"scene_text": "scene_text", "rendered": "Rendered"}).items():
        ours, theirs = (stored["turns"][name][method] for method in (peers.OURS_TURNS, peers.LCNET))
        rows.append([title, f"{ours['n']:,}", wrong(ours), wrong(theirs)])
    return ["", "Views", "ocr-orient wrong", "PP-LCNet wrong"], rows


def any_angle(protocol):
    def estimate(entry):
        return "{value:.2f} ({low:.1f} to {high:.1f})".format(**entry)

    whole, alone = (
        protocol[method]["domains"] | {"**All but the frameless**": protocol[method]["all"]}
        for method in ("pipeline", "ensemble")
    )
    rows = [
        [
            name,
            f"{found['acc_7.5']['value']:.1f}",
            estimate(found["acc_15"]),
            estimate(found["severe90"]),
            f"{found['mae']['value']:.1f}°",
            f"{alone[name]['acc_15']['value']:.1f}",
        ]
        for name, found in whole.items()
    ]
    macro = (protocol[method]["macro_acc_15"] for method in ("pipeline", "ensemble"))
    mean = [
        "**Mean of the domains**",
        "",
        estimate(next(macro)),
        "",
        "",
        f"{next(macro)['value']:.1f}",
    ]
    header = ["", "Acc@7.5, %", "Acc@15, %", "severe90, %", "MAE", "Acc@15 of the ensemble alone"]
    return header, [*rows, mean]


def skew(stored):
    found, rows = stored["skew"], []
    for name in ("clean", "clean within 1", "damaged", "damaged within 1", "damaged but legible"):
        error, shared = found[name]["error"], found.get(f"{name}, shared sample")
        both = shared and " / ".join(
            f"{shared[m]['mean']:.3f}°" for m in (peers.OURS, peers.JDESKEW)
        )
        rows.append(
            [
                name.capitalize().replace(" within 1", ", within ±1°"),
                "{mean:.3f}° ({low:.3f} to {high:.3f})".format(**error),
                _percent(found[name]["within 0.1"]),
                _count(found[name]["past 1"]),
                both or "",
            ]
        )
    return ["", "Mean error", "Within 0.1°", "Past 1°", "On a sample: ours / jdeskew"], rows


def harm(stored):
    found = stored["harm"]
    titles = {
        "upright turned": "Upright pages that are turned",
        "turned fixed": "Turned pages that are fixed",
        "level resampled": "Exactly level pages that are resampled",
        "textless left alone": "Images without text that are left alone",
        "called mixed": "One-direction pages called `mixed`",
    }
    rows = [
        [title, _count(found["real"][k]), _count(found["rendered"][k])]
        for k, title in titles.items()
    ]
    pairs = {
        "two directions": "Two whole pages",
        "two equal halves": "The middle squares of two pages",
    }
    for name, title in pairs.items():
        rows.append(
            [
                f"{title}, at different turns, called `mixed`",
                _count(found[name]["called mixed"]),
                "",
            ]
        )
    return ["", "Real", "Rendered"], rows


def ablation(stored):
    header = ["Stages", "Pages wrong", "Scenes wrong", "Error on exact pages", "ms a page"]
    return header, [
        [
            stage[2:].capitalize(),
            _percent(found["pages wrong"]),
            _percent(found["scene_text wrong"]),
            f"{found['exact error']['mean']:.3f}°",
            f"{found['pages ms']['mean']:.1f}",
        ]
        for stage, found in stored["ablation"].items()
    ]


def _percent(entry):
    return f"{100 * entry['mean']:.1f}%"


def _count(entry):
    return f"{entry['sum']:,.0f} of {entry['n']:,}"
