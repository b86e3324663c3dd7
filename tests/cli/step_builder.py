"""Writes small STEP files: an assembly of copies of one rod, which stands along z."""

UNITS = {
    "mm": "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.))",
    "m": "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT($,.METRE.))",
}


class Step:
    def __init__(self, unit):
        self.entities = []
        add = self.add
        if unit == "inch":
            size = add(f"LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),{add(UNITS['mm'])})")
            dimensions = add("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)")
            named = f"NAMED_UNIT({dimensions})"
            length = add(f"(CONVERSION_BASED_UNIT('INCH',{size}) LENGTH_UNIT() {named})")
        else:
            length = add(UNITS[unit])
        angle = add("(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.))")
        self.context = add(
            "(GEOMETRIC_REPRESENTATION_CONTEXT(3) "
            f"GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle})) REPRESENTATION_CONTEXT('',''))"
        )
        self.application = add("APPLICATION_CONTEXT('automotive design')")

    def add(self, entity):
        self.entities.append(entity)
        return f"#{len(self.entities)}"

    def point(self, x, y, z):
        return self.add(f"CARTESIAN_POINT('',({x:f},{y:f},{z:f}))")

    def axes(self, x=0, y=0, z=0):
        up, right = self.add("DIRECTION('',(0.,0.,1.))"), self.add("DIRECTION('',(1.,0.,0.))")
        return self.add(f"AXIS2_PLACEMENT_3D('',{self.point(x, y, z)},{up},{right})")

    def face(self, surface, sense, *rims):
        bounds = []
        for edge, direction in rims:
            oriented = self.add(f"ORIENTED_EDGE('',*,*,{edge},{direction})")
            loop = self.add(f"EDGE_LOOP('',({oriented}))")
            bounds.append(self.add(f"FACE_BOUND('',{loop},.T.)"))
        return self.add(f"ADVANCED_FACE('',({','.join(bounds)}),{self.add(surface)},{sense})")

    def rod(self, radius, height):
        rims = []
        for z in (0, height):
            vertex = self.add(f"VERTEX_POINT('',{self.point(radius, 0, z)})")
            circle = self.add(f"CIRCLE('',{self.axes(z=z)},{radius:f})")
            rims.append(self.add(f"EDGE_CURVE('',{vertex},{vertex},{circle},.T.)"))
        side = f"CYLINDRICAL_SURFACE('',{self.axes()},{radius:f})"
        faces = [
            self.face(side, ".T.", (rims[0], ".T."), (rims[1], ".F.")),
            self.face(f"PLANE('',{self.axes()})", ".F.", (rims[0], ".F.")),
            self.face(f"PLANE('',{self.axes(z=height)})", ".T.", (rims[1], ".T.")),
        ]
        shell = self.add(f"CLOSED_SHELL('',({','.join(faces)}))")
        return self.add(f"MANIFOLD_SOLID_BREP('',{shell})")

    def paint(self, solid, color):
        style = self.add("COLOUR_RGB('',{:f},{:f},{:f})".format(*color))
        for wrapper in (
            "FILL_AREA_STYLE_COLOUR('',{})",
            "FILL_AREA_STYLE('',({}))",
            "SURFACE_STYLE_FILL_AREA({})",
            "SURFACE_SIDE_STYLE('',({}))",
            "SURFACE_STYLE_USAGE(.BOTH.,{})",
            "PRESENTATION_STYLE_ASSIGNMENT(({}))",
            f"STYLED_ITEM('',({{}}),{solid})",
            f"MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',({{}}),{self.context})",
        ):
            style = self.add(wrapper.format(style))

    def product(self, name, kind, items):
        """Its definition, and the representation of its shape."""
        add = self.add
        context = add(f"PRODUCT_CONTEXT('',{self.application},'mechanical')")
        product = add(f"PRODUCT('{name}','{name}','',({context}))")
        formation = add(f"PRODUCT_DEFINITION_FORMATION('','',{product})")
        stage = add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{self.application},'design')")
        definition = add(f"PRODUCT_DEFINITION('design','',{formation},{stage})")
        shape = add(f"{kind}('',({','.join(items)}),{self.context})")
        own = add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")
        add(f"SHAPE_DEFINITION_REPRESENTATION({own},{shape})")
        return definition, shape

    def place(self, name, whole, part, origin, axes):
        add = self.add
        use = add(f"NEXT_ASSEMBLY_USAGE_OCCURRENCE('{name}','{name}','',{whole[0]},{part[0]},$)")
        move = add(f"ITEM_DEFINED_TRANSFORMATION('','',{origin},{axes})")
        relation = add(
            f"(REPRESENTATION_RELATIONSHIP('','',{part[1]},{whole[1]}) "
            f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({move}) "
            "SHAPE_REPRESENTATION_RELATIONSHIP())"
        )
        shape = add(f"PRODUCT_DEFINITION_SHAPE('','',{use})")
        add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relation},{shape})")

    def refer(self, definition, path):
        """Says that the product's shape is in another file."""
        add = self.add
        kind = add("DOCUMENT_TYPE('')")
        file = add(f"DOCUMENT_FILE('{path}','',$,{kind},'',$)")
        add(f"DOCUMENT_REPRESENTATION_TYPE('digital',{file})")
        role = add("IDENTIFICATION_ROLE('external document id and location',$)")
        source = add("EXTERNAL_SOURCE(IDENTIFIER(''))")
        add(f"APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT('{path}',{role},{source},({file}))")
        add(f"APPLIED_DOCUMENT_REFERENCE({file},'',({definition}))")

    def text(self, program=""):
        entities = "".join(f"#{i + 1}={entity};\n" for i, entity in enumerate(self.entities))
        return (
            "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\n"
            f"FILE_NAME('','',(''),(''),'','{program}','');\n"
            "FILE_SCHEMA(('AUTOMOTIVE_DESIGN { 1 0 10303 214 1 1 1 1 }'));\nENDSEC;\n"
            f"DATA;\n{entities}ENDSEC;\nEND-ISO-10303-21;\n"
        )


def rods(places=((0, 0, 0),), radius=10, height=40, unit="mm", color=None, program="", other=None):
    """`other` names a file that holds one more part."""
    step = Step(unit)
    origin, solid = step.axes(), step.rod(radius, height)
    part = step.product("rod", "ADVANCED_BREP_SHAPE_REPRESENTATION", [origin, solid])
    if color:
        step.paint(solid, color)
    axes = [step.axes(*place) for place in places]
    whole = step.product("rack", "SHAPE_REPRESENTATION", [step.axes(), *axes])
    for i, placed in enumerate(axes):
        step.place(f"rod{i}", whole, part, origin, placed)
    if other:
        empty = step.product("other", "SHAPE_REPRESENTATION", [origin])
        step.place("other", whole, empty, origin, axes[0])
        step.refer(empty[0], other)
    return step.text(program)
