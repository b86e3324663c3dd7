# One cube as a subdivision cage, with creases of growing sharpness, behind three displaced shapes.
# The sand is a single quad, which is diced more finely where it is near.
version: 1
camera: {from: [0, 4, 9.3], at: [0, 0.55, 0], fov: 24}
image: {size: [1280, 720]}
environment: {type: sky, sun_elevation: 24, sun_azimuth: -65}
materials:
  glaze: {color: [0.08, 0.25, 0.55], roughness: 0.15}
  stone: {color: [0.45, 0.43, 0.4], roughness: 0.7}
  rubber: {color: [0.5, 0.07, 0.04], roughness: 0.55}
  sand: {type: diffuse, color: [0.55, 0.42, 0.27]}
objects:
  - &cube
    type: mesh
    subdivision: catmull-clark
    positions: [[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1], [-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1]]
    corners: [[0, 1, 2, 3], [5, 4, 7, 6], [1, 5, 6, 2], [4, 0, 3, 7], [3, 2, 6, 7], [4, 5, 1, 0]]
    creases: [[3, 2], [2, 6], [6, 7], [7, 3], [0, 1], [1, 5], [5, 4], [4, 0]]
    crease_sharpness: [0]
    material: glaze
    transform: [{scale: 0.65}, {translate: [-2.7, 0.55, -1.6]}]
  - {<<: *cube, crease_sharpness: [1], transform: [{scale: 0.65}, {translate: [-0.9, 0.6, -1.6]}]}
  - {<<: *cube, crease_sharpness: [2.5], transform: [{scale: 0.65}, {translate: [0.9, 0.65, -1.6]}]}
  - {<<: *cube, crease_sharpness: [10], transform: [{scale: 0.65}, {translate: [2.7, 0.65, -1.6]}]}
  - name: boulder
    type: sphere
    radius: 0.5
    center: [-1.7, 0.45, 1.4]
    material: stone
    displacement: {type: noise, mapping: position, scale: 2, octaves: 6}
    displacement_height: 0.3
    displacement_midlevel: 0.5
  - name: tread
    type: torus
    radius: 0.48
    tube_radius: 0.18
    center: [0, 0.27, 1.6]
    material: rubber
    displacement: {type: checker, scale: [24, 8], a: 0, b: 1}
    displacement_height: 0.035
  - name: block
    type: box
    size: 0.75
    transform: [{rotate: [0, 1, 0, 30]}, {translate: [1.7, 0.38, 1.4]}]
    material: stone
    displacement: {type: noise, mapping: position, scale: 5, octaves: 4}
    displacement_height: -0.1
  - name: sand
    type: quad
    size: 60
    material: sand
    displacement: {type: noise, mapping: position, scale: 1.5, octaves: 5, gain: 0.4}
    displacement_height: 0.12
    displacement_midlevel: 0.5
