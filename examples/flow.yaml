# A rolling ball and a sliding box. For their optical flow while the shutter is open:
#   irradia examples/flow.yaml --passes flow -o 'moving-{pass}.png' -o moving.flo
version: 1
camera: {from: [0, 2.5, 7], at: [0, 0.6, 0]}
image: {size: [600, 400]}
environment: {type: sky}
stage: {ground: plane}
objects:
  - type: sphere
    radius: 0.8
    material: {type: principled, color: {type: checker, scale: 8}}
    transform: {translate: [-1.3, 0.8, 0]}
    transform_end: [{rotate: [0, 0, 1, -10]}, {translate: [-1.16, 0.8, 0]}]
  - type: box
    size: 1.2
    material: {type: diffuse, color: [0.7, 0.2, 0.1]}
    transform: {translate: [1.3, 0.6, 0]}
    transform_end: {translate: [1.3, 0.6, 0.4]}
