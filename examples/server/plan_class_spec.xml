<plan_classes>
  <plan_class>
    <name>mt</name>
    <min_ncpus>2</min_ncpus>
    <max_threads>8</max_threads>
  </plan_class>
</plan_classes>
