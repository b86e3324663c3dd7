"""A bad scene file gets a message with its line, and costs the user no picture."""

import pytest


def shape(parameters):
    """A scene whose third line is a shape."""
    return f"objects:\n  - {{type: sphere}}\n  - {{{parameters}}}\n"


def sphere(parameters):
    return shape(f"type: sphere, {parameters}")


BLOCK = "objects:\n  - type: sphere\n"
TRIPLINGS = (f"&a{i + 1} {{type: group, objects: [*a{i}, *a{i}, *a{i}]}}" for i in range(40))
LAUGHS = f"\n\nobjects: [&a0 {{type: sphere}}, {', '.join(TRIPLINGS)}]"
WRAPPINGS = (f"&a{i + 1} [*a{i}]" for i in range(5000))
CHAIN = f"\n\nobjects: [&a0 [], {', '.join(WRAPPINGS)}]"

# Each goes wrong on its third line.
MISTAKES = {
    "section": ("version: 1\n\nobject: []", "a scene has no 'object'; did you mean 'objects'?"),
    "only section": ("\n\nobject: []", "none of a scene's keys; did you mean 'objects'?"),
    "type": (shape("type: shpere"), "did you mean 'sphere'?"),
    "parameter": (sphere("raduis: 1"), "did you mean 'radius'?"),
    "synonym": (sphere("position: [1, 2, 3]"), "did you mean 'center'?"),
    "no near name": (shape("type: teapot"), "choose from mesh, sphere, "),
    "path without type": (shape("path: chair.glb"), "`type: file`"),
    "bare colour before a key": (
        sphere("material: {color: #ff0000}") + "\nimage: {}",
        "colour in quotes",
    ),
    "setting": ("render:\n  spp: 1\n  bounce: 2", "did you mean 'bounces'?"),
    "word": ("\nimage:\n  filter: boxy", "one of blackman-harris|none|box"),
    "step": (sphere("transform: [{translation: [1, 2, 3]}]"), "did you mean 'translate'?"),
    "material": (sphere("material: glod") + "materials: {gold: {}}", "did you mean 'gold'?"),
    "type for a name": (sphere("material: glass"), "write {type: glass}"),
    "path for a name": (sphere("material: {color: wood.jpg}"), "write {path: wood.jpg}"),
    "camera": ("cameras: {front: {}}\n\ncamera: frnt", "did you mean 'front'?"),
    "shape without type": (shape("radius: 1"), "the shape needs a type"),
    "light without type": ("\nlights:\n- {intensity: 1}", "the light needs a type"),
    "environment without type": ("\n\nenvironment: {color: 1}", "the environment needs a type"),
    "later version": ("future: 1\n\nversion: 2", "the file is version 2"),
    "range": (sphere("radius: -1"), "'radius' must be a number above 0"),
    "too large": (sphere("radius: 1e999"), "'radius' must be"),
    "not a number": (sphere("radius: .nan"), "not '.nan'"),
    "fraction": ("\n\nrender: {spp: 1.5}", "a whole number"),
    "short vector": (sphere("center: [1, 2]"), "three numbers"),
    "no commas": (sphere("center: [1 2 3]"), "write them as [1, 2.5, 3]"),
    "no brackets": (BLOCK + "    center: 1, 2, 3", "write a list as"),
    "decimal comma": (BLOCK + "    radius: 0,5", "write decimals with a point"),
    "no space": (sphere("radius:1"), "needs a space after its colon"),
    "no value": (BLOCK + "    radius:\n    center: [0, 0, 0]", "'radius' has no value"),
    "bare colour": ("materials:\n  red:\n    color: #ff0000\n", "in quotes"),
    "bare colour in brackets": (sphere("material: {color: #ff0000}") + "lights: []", "in quotes"),
    "short colour": (sphere("material: {color: '#f00'}"), "not '#f00'"),
    "repeated key": (BLOCK + "    type: box", "'type' is already given on line 2"),
    "repeated section": ("lights:\nobjects:\nlights:", "'lights' is already given on line 1"),
    "repeated name": ("materials:\n  a: {}\n  a: {}", "'a' is already given on line 2"),
    "repeated name in a list": (
        "objects:\n- {type: box, name: a}\n- {type: box, name: a}",
        "the shape on line 2 is named 'a' too",
    ),
    "decimal comma in braces": (sphere("radius: 1,5"), "5 stands alone after a comma"),
    "no brackets in braces": (sphere("center: 1, 0, 0"), "0 stands alone after a comma"),
    "typeset minus": (sphere("center: [0, \u22121, 0]"), "type a plain -"),
    "typeset minus alone": ("\n\nimage: {exposure: \u22121}", "type a plain -"),
    "stray underscore": (sphere("radius: 1_"), "not '1_'"),
    "unit": (sphere("radius: 5cm"), "not '5cm'"),
    "colour for an environment": ("\n\nenvironment: 0.5", "write {type: constant, color"),
    "path for an environment": ("\n\nenvironment: a.hdr", "write {type: image, path: a.hdr}"),
    "key for an anchor": ("\n\ncommon: &a {}", "starts with x-"),
    "pass in a list": ("\n\nimage: {passes: [depth, normals]}", "not 'normals'"),
    "merged number among names": ("\n\nmaterials: {<<: 1}", "<< must be given a map"),
    "map for a list": ("\nobjects:\n  type: sphere", "start each member with `- `"),
    "list for a map": ("\nmaterials:\n- {color: 1}", "'materials' must be a map"),
    "list for a scene": ("\n\n- type: sphere", "the scene must be a map"),
    "no axis": (sphere("transform: {rotate: [0, 0, 0, 9]}"), "an axis and degrees"),
    "euler angles": (sphere("transform: {rotate: [0, 90, 0]}"), "an axis and degrees"),
    "transposed": (sphere("transform: {matrix: [1,0,0,0,0,1,0,0,0,0,1,0,5,0,0,1]}"), "transposed"),
    "ragged rows": (shape("type: mesh, positions: [[0, 0], [0, 1, 2, 3]]"), "must have 3 numbers"),
    "cut array": (shape("type: mesh, positions: [0, 0, 0, 1]"), "not a multiple of 3"),
    "missing file": (shape("type: file, path: gone.obj"), "gone.obj"),
    "file in itself": (shape("type: file, path: bad.yaml"), "inside itself"),
    "instance of itself": (shape("type: instance, name: a, of: a"), "itself"),
    "tab": (BLOCK + "\tradius: 1", "indent with spaces, not tabs"),
    "no-break space": ("\n\nversion:\u00a01\nobjects:", "a no-break space"),
    "markdown": ("\n\n```yaml\nobjects:\n```", "remove the ```"),
    "indentation": (BLOCK + "   radius: 1", "check the indentation"),
    "open bracket": ("\n\nobjects: [{type: sphere}\n\n\n", "check the commas and brackets"),
    "open quote": ('\n\ncamera: "front\n\n\n', "close the quotes"),
    "backslashes": (shape(r'type: file, path: "C:\models\a.obj"'), "write paths with /"),
    "nul": (shape(r'type: file, path: "a\0b"'), "cannot hold"),
    "latin-1": (b"objects:\r\n\r\n# caf\xe9 au lait\r\n", "save the file as UTF-8"),
    "two documents": ("objects:\n---\nlights:", "a second YAML document"),
    "tag": (sphere("material: !include a.yaml"), "the tag !include"),
    "no anchor": (sphere("material: *gold"), "*gold has no anchor"),
    "alias in its anchor": ("\n\nobjects: &a [*a]", "inside its own anchor"),
    "merged number": (sphere("<<: 1"), "<< must be given a map"),
    "list as a key": (sphere("[a]: 1"), "a key must be a name"),
    "deep nesting": ("\n\nobjects: " + "[" * 200_000, "nested more than 100 deep"),
    "deep aliases": (CHAIN, "nested more than 100 deep"),
    "billion laughs": (LAUGHS, "aliases repeat too much"),
    "terminal escape": (shape(r'type: "\e[2J"'), "'?[2J'"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_named_with_its_line(irradia, mistake):
    text, words = MISTAKES[mistake]
    irradia.write("bad.yaml", text)
    old = irradia.write("old.png", "an earlier picture")
    message = irradia.error("bad.yaml", "--size", 2, "-o", old)
    assert message.startswith("irradia: bad.yaml:3: ")
    assert words in message
    assert message.count("\n") == 1
    assert old.read_text() == "an earlier picture"


def test_a_missing_file_is_named(irradia):
    old = irradia.write("gone-render.png", "an earlier picture")
    assert irradia.error("gone.yaml").startswith("irradia: gone.yaml: cannot read the file")
    assert old.read_text() == "an earlier picture"


@pytest.mark.parametrize("text", ["", "# nothing\n", "objects:\n"])
def test_a_scene_with_nothing_in_it_is_refused(irradia, text):
    irradia.write("empty.yaml", text)
    assert irradia.error("empty.yaml", "--size", 2).startswith("irradia: empty.yaml: ")


def test_a_file_cut_anywhere_is_read_or_refused(irradia):
    text = 'materials:\n  a: &a {color: "#102030"}\nobjects:\n- {<<: {type: box}, material: *a}\n'
    for length in range(len(text)):
        irradia.write(f"cut{length}.yaml", text[:length])
    names = [f"cut{length}.yaml" for length in range(len(text))]
    message = irradia.error(*names, "--size", 1, "--integrator", "simple")
    for name in names:
        was_rendered = (irradia.folder / name.replace(".yaml", "-render.png")).exists()
        assert was_rendered != (f"irradia: {name}:" in message), name
