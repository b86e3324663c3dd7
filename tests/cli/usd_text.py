"""Pieces of USD's text form. A body has a statement on each line, or semicolons between them."""


def stage(*prims, metadata="metersPerUnit = 1"):
    return f"#usda 1.0\n(\n{metadata}\n)\n" + "\n".join(prims) + "\n"


def prim(kind, name, *body, metadata=""):
    lines = "\n".join(body).replace("; ", "\n")
    head = kind if kind.startswith(("over", "class")) else f"def {kind}"
    return f'{head} "{name}" (\n{metadata}\n)\n{{\n{lines}\n}}'


def at(x, y=0, z=0):
    return (
        f"double3 xformOp:translate = ({x}, {y}, {z}); "
        'uniform token[] xformOpOrder = ["xformOp:translate"]'
    )


def primvar(kind, name, values, interpolation):
    return f'{kind}[] primvars:{name} = {list(values)} (interpolation = "{interpolation}")'


def mesh(name, points, faces, *body, scheme="none", metadata=""):
    return prim(
        "Mesh",
        name,
        f"point3f[] points = {list(points)}",
        f"int[] faceVertexCounts = {[len(face) for face in faces]}",
        f"int[] faceVertexIndices = {[corner for face in faces for corner in face]}",
        f'uniform token subdivisionScheme = "{scheme}"' if scheme else "",
        *body,
        metadata=f'prepend apiSchemas = ["MaterialBindingAPI"]\n{metadata}',
    )


def square(name, *body, uvs=((0, 0), (1, 0), (1, 1), (0, 1))):
    """From (0, 0) to (1, 1), facing +z."""
    points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    return mesh(name, points, [range(4)], primvar("texCoord2f", "st", uvs, "vertex"), *body)


def bind(material):
    return f"rel material:binding = </{material}>"


def shader(name, identifier, *body):
    outputs = ("float3 outputs:rgb", "float outputs:g", "float2 outputs:result")
    return prim("Shader", name, f'uniform token info:id = "{identifier}"', *body, *outputs)


def preview(name, inputs, *shaders):
    """A material whose surface has these inputs."""
    return prim(
        "Material",
        name,
        f"token outputs:surface.connect = </{name}/Surface.outputs:surface>",
        shader("Surface", "UsdPreviewSurface", inputs, "token outputs:surface"),
        *shaders,
    )


def textured(name, file, *body, more=""):
    """A material whose colour is a picture."""
    color = f"color3f inputs:diffuseColor.connect = </{name}/Image.outputs:rgb>"
    image = shader("Image", "UsdUVTexture", f"asset inputs:file = @{file}@", *body)
    return preview(name, f"{color}; int inputs:useSpecularWorkflow = 1", image, more)


def variants(name, chosen, **bodies):
    """The metadata and the body of a prim that has a variant set."""
    listed = "\n".join(f'"{variant}" {{\n{body}\n}}' for variant, body in bodies.items())
    metadata = f'variants = {{ string {name} = "{chosen}" }}\nprepend variantSets = "{name}"'
    return metadata, f'variantSet "{name}" = {{\n{listed}\n}}'
