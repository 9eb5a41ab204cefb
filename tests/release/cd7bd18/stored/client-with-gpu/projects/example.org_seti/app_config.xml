<app_config>
  <app>
    <name>setiathome_v8</name>
    <max_concurrent>3</max_concurrent>
    <fraction_done_exact added_by="ebbwork">1</fraction_done_exact>
  </app>
</app_config>
