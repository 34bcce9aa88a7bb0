<?xml version="1.0" encoding="UTF-8"?>
<bom xmlns="http://cyclonedx.org/schema/bom/1.6">
 <metadata><component type="container" bom-ref="shop"><name>docker.io/library/shop:1.4</name></component></metadata>
 <components>
  <component bom-ref="a"><name>alpha</name><version>1.0</version><purl>pkg:pypi/alpha@1.0</purl></component>
  <component bom-ref="b"><name>leftpack</name><version>1.2.0</version><purl>pkg:pypi/leftpack@1.2.0</purl></component>
 </components>
 <dependencies><dependency ref="shop"><dependency ref="a"/></dependency><dependency ref="a"><dependency ref="b"/></dependency></dependencies>
 <vulnerabilities><vulnerability>
  <id>CVE-2030-1001</id><ratings><rating><severity>high</severity></rating></ratings>
  <affects><target><ref>b</ref><versions><version><version>1.3.0</version><status>unaffected</status></version></versions></target></affects>
 </vulnerability></vulnerabilities>
</bom>
