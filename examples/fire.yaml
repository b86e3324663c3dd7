# A flame is the only light, and a glowing gas stands beside it. Lengths are in metres.
#
# The flame's few voxels are listed here. For a simulation, give the medium a `path` to a .vdb file and a
# `temperature_grid`, or place the file itself: {type: file, path: fire.vdb}.
version: 1
camera: {from: [0, 1, 2.9], at: [0, 0.45, 0], fov: 30}
image: {size: [1280, 720]}
media:
  flame:
    type: grid
    resolution: [5, 9, 5]
    low: [-0.17, 0.12, -0.17]
    high: [0.17, 1.1, 0.17]
    edge: fade
    scattering: 0
    emission: 2
    voxels: &shape [ # Each line is a slice, from the bottom up.
      0,0,2,0,0, 1,4,5,4,1, 2,4,5,4,2, 0,3,4,4,1, 0,1,3,3,0, 0,0,1,1,0, 0,0,0,0,0, 0,0,0,0,0, 0,0,0,0,0,
      0,4,6,4,0, 4,7,8,7,4, 4,7,8,7,4, 3,6,8,7,4, 1,5,6,6,3, 0,2,5,5,2, 0,0,4,3,0, 0,0,2,0,0, 0,0,0,0,0,
      2,6,7,6,2, 5,8,9,8,5, 5,8,9,8,5, 4,7,9,8,5, 2,6,8,7,4, 0,4,6,6,4, 0,2,5,5,1, 0,2,4,3,0, 0,1,3,0,0,
      0,4,6,4,0, 4,7,8,7,4, 4,7,8,7,4, 3,6,8,7,4, 1,5,6,6,3, 0,2,5,5,2, 0,0,4,3,0, 0,0,2,0,0, 0,0,0,0,0,
      0,0,2,0,0, 1,4,5,4,1, 2,4,5,4,2, 0,3,4,4,1, 0,1,3,3,0, 0,0,1,1,0, 0,0,0,0,0, 0,0,0,0,0, 0,0,0,0,0]
    temperatures: *shape
    temperature_offset: 600
    temperature_scale: 155
  gas: {scattering: 0, emission: [0.3, 1.2, 3]}
objects:
  - {type: plane, material: {color: 0.5, roughness: 0.5}}
  - {type: cylinder, radius: 0.2, height: 0.1, center: [0, 0.05, 0], material: {type: metal, roughness: 0.35}}
  - {type: box, size: [0.34, 0.98, 0.34], center: [0, 0.61, 0], material: {type: volume, medium: flame}}
  - {type: sphere, radius: 0.2, center: [0.7, 0.2, 0], material: {type: glass, medium: gas}}
  - {type: icosahedron, radius: 0.25, center: [-0.65, 0.2, -0.1], material: {type: diffuse, color: 0.8}}
