# A still life in glass, with depth of field and the caustics of a spot lamp. Lengths are in
# decimetres.
#
# Each vessel is solids that overlap, and the highest priority fills the space: a cylinder of glass,
# air that hollows it out, and a drink that reaches a little way into the wall.
version: 1
camera: {from: [0.5, 2.3, 5.2], at: [0.05, 0.47, 0.1], fov: 22, aperture: 0.06, focus_distance: 5.1}
image: {size: [1280, 720], exposure: 0.4}
render: {spp: 1024}
environment: {type: gradient, bottom: 0.02, top: [0.16, 0.18, 0.22]}
materials:
  glass: {type: glass, ior: 1.5}
  air: {type: glass, ior: 1, priority: 1}
  whisky: {type: glass, ior: 1.36, priority: 2, absorption_color: [0.92, 0.5, 0.1], absorption_distance: 0.7}
  cordial: {type: glass, ior: 1.34, priority: 2, absorption_color: [0.85, 0.07, 0.12], absorption_distance: 0.7}
  ice: {type: glass, ior: 1.31, priority: 3, roughness: 0.08}
  crystal: {type: glass, ior: 1.75}
  cobalt: {type: glass, absorption_color: [0.08, 0.3, 0.95], absorption_distance: 0.4}
  emerald: {type: glass, absorption_color: [0.15, 0.85, 0.45], absorption_distance: 0.3}
  frosted: {type: glass, roughness: 0.3, absorption_color: [0.75, 0.92, 0.95]}
  marble:
    roughness: 0.22
    color: {type: noise, a: [0.3, 0.29, 0.28], b: [0.72, 0.7, 0.66], scale: [0.7, 2.2], rotate: 30, octaves: 7, gain: 0.6}
lights:
  - {type: spot, from: [-3.2, 3.8, -2.8], at: [0, 0.2, 0], angle: 30, inner_angle: 14, intensity: 220, temperature: 5600}
objects:
  - {name: table, type: plane, material: marble}
  - {name: wall, type: box, size: [30, 12, 0.2], center: [0, 6, -4.5], material: {type: diffuse, color: [0.3, 0.36, 0.42]}}
  - name: tumbler
    type: group
    transform: [{translate: [-0.38, 0.001, 0.15]}]
    objects:
      - {type: cylinder, radius: 0.44, height: 0.9, center: [0, 0.45, 0], material: glass}
      - {type: cylinder, radius: 0.4, height: 0.76, center: [0, 0.53, 0], material: air}
      - {type: cylinder, radius: 0.402, height: 0.36, center: [0, 0.328, 0], material: whisky}
      - {type: box, size: 0.3, material: ice, transform: [{rotate: [1, 1, 0.3, 35]}, {translate: [-0.12, 0.45, 0.08]}]}
      - {type: box, size: 0.26, material: ice, transform: [{rotate: [0.2, 1, 1, 50]}, {translate: [0.17, 0.47, -0.1]}]}
  - name: tall glass
    type: group
    transform: [{translate: [0.62, 0.001, -0.75]}]
    objects:
      - {type: cylinder, radius: 0.31, height: 1.25, center: [0, 0.625, 0], material: glass}
      - {type: cylinder, radius: 0.28, height: 1.14, center: [0, 0.69, 0], material: air}
      - {type: cylinder, radius: 0.282, height: 0.8, center: [0, 0.518, 0], material: cordial}
  - {type: icosahedron, radius: 0.28, material: crystal, transform: [{rotate: [0, 1, 0, 12]}, {translate: [0.5, 0.224, 0.5]}]}
  - {type: sphere, center: [1.15, 0.2, 0.15], radius: 0.2, material: cobalt}
  - {type: sphere, center: [-1.02, 0.11, 0.75], radius: 0.11, material: emerald}
  - {type: sphere, center: [0.05, 0.075, 1.1], radius: 0.075, material: cobalt}
  - {type: sphere, center: [-1.55, 0.42, -1.5], radius: 0.42, material: frosted}
  - {type: torus, radius: 0.34, tube_radius: 0.1, center: [1.6, 0.101, -1.7], material: emerald}
  - name: window
    type: quad
    size: [2.5, 3.5]
    material: {type: emissive, strength: 4, temperature: 5600, sides: front}
    transform: [{rotate: [0, 0, 1, -115]}, {rotate: [0, 1, 0, -25]}, {translate: [-4, 2.8, -1.6]}]
  - name: strip
    type: quad
    size: [3, 0.7]
    material: {type: emissive, strength: 5, temperature: 8000, sides: front}
    transform: [{rotate: [0, 0, 1, 100]}, {rotate: [0, 1, 0, -20]}, {translate: [4, 2, 1.6]}]
