<app_info>
  <app>
    <!-- added by ebbwork attach -->
    <name>linalg</name>
    <fraction_done_exact added_by="ebbwork">1</fraction_done_exact>
  </app>
  <file_info>
    <name>ebbwork-stub</name>
    <executable/>
  </file_info>
  <file_info>
    <name>boinc-ebbwork</name>
    <executable/>
  </file_info>
  <app_version>
    <app_name>linalg</app_name>
    <version_num>100</version_num>
    <api_version>7.20.5</api_version>
    <avg_ncpus>1</avg_ncpus>
    <cmdline>--app linalg</cmdline>
    <is_wrapper/>
    <file_ref>
      <file_name>ebbwork-stub</file_name>
      <main_program/>
    </file_ref>
    <file_ref>
      <file_name>boinc-ebbwork</file_name>
    </file_ref>
  </app_version>
</app_info>
