<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-millrace-pipeline">
    <comment>Millrace pipeline</comment>
    <sub-class-of type="application/json"/>
    <icon name="millrace"/>
    <glob pattern="*.json"/>
    <magic priority="80">
      <match type="string" offset="0" value="{">
        <match type="string" offset="1:16" value="&quot;millrace&quot;:"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-millrace-capture">
    <comment>Millrace capture</comment>
    <icon name="millrace"/>
    <glob pattern="*.millcap"/>
    <magic priority="80">
      <match type="string" offset="0" value="Millrace capture\n"/>
    </magic>
  </mime-type>
</mime-info>
