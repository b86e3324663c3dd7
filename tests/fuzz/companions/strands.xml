<scene version="3.0.0">
  <shape type="hair"><string name="filename" value="input.curves"/></shape>
  <shape type="bsplinecurve"><string name="filename" value="input.curves"/></shape>
</scene>
