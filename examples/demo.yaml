# The five regular solids, a ring, and a glass ball that focuses the afternoon sun. scripts/demo
# renders this.
version: 1
camera: {from: [1.2, 3.3, 9.8], at: [0.05, 0.74, 0.5], fov: 25, aperture: 0.1}
image: {size: [1280, 720], exposure: 0.8}
render: {spp: 64}
environment: {type: sky, sun_elevation: 30, sun_azimuth: -78, sun_size: 2, haze: 0.5}
materials:
  tiles: {roughness: 0.3, color: {type: checker, a: [0.72, 0.7, 0.66], b: [0.42, 0.43, 0.45], rotate: 35, scale: 0.8}}
  gold: {type: metal, preset: gold, roughness: 0.18}
  copper: {type: metal, preset: copper, roughness: 0.3}
  lacquer: {color: "#c8281e", roughness: 0.5, coat: 1}
  porcelain: {color: "#f2efe6", roughness: 0.15}
  enamel: {color: "#14568c", roughness: 0.25}
  jade:
    roughness: 0.2
    color: {type: noise, mapping: position, a: "#0f5f46", b: "#8fd0a8", scale: 2.5, octaves: 6}
objects:
  - {type: plane, material: tiles}
  - {type: torus, radius: 1.05, tube_radius: 0.24, material: gold, transform: [{rotate: [1, 0, 0, 90]}, {rotate: [0, 1, 0, -20]}, {translate: [0.1, 1.29, -1]}]}
  - {type: sphere, center: [-0.45, 0.62, 2.75], radius: 0.62, material: {type: glass}}
  - {type: sphere, center: [2.3, 0.3, 2.3], radius: 0.3, material: {type: metal, color: 0.92}}
  # Each solid rests on a face, which is this share of its radius below its centre.
  - {type: icosahedron, radius: 0.95, material: lacquer, transform: [{translate: [-2.55, 0.755, -0.3]}]} # 0.795
  - {type: dodecahedron, radius: 0.9, material: enamel, transform: [{rotate: [0, 1, 0, 20]}, {translate: [2.5, 0.716, -0.3]}]} # 0.795
  - {type: octahedron, radius: 0.62, material: jade, transform: [{rotate: [0, 1, 0, 25]}, {translate: [1.2, 0.358, 1.1]}]} # 0.577
  - {type: cube, radius: 0.5, material: porcelain, transform: [{rotate: [0, 1, 0, 30]}, {translate: [-2.05, 0.289, 1.6]}]} # 0.577
  - {type: tetrahedron, radius: 0.9, material: copper, transform: [{rotate: [0, 1, 0, 40]}, {translate: [-1.45, 0.3, -2.2]}]} # 0.333
