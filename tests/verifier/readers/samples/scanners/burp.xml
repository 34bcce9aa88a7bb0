<?xml version="1.0"?>
<!DOCTYPE issues [
<!ELEMENT issues (issue*)>
<!ATTLIST request base64 (true|false) "false">
]>
<issues burpVersion="2026.1"><issue>
 <type>2097920</type><name>Reflected XSS</name><host ip="192.0.2.7">https://shop.example</host><path>/search</path>
 <location><![CDATA[/search [q parameter]]]></location><severity>High</severity><confidence>Certain</confidence>
 <issueDetail><![CDATA[The value of <b>q</b> is reflected.]]></issueDetail>
 <requestresponse>
  <request method="GET" base64="true">R0VUIC9zZWFyY2g/cT1wcm9iZSBIVFRQLzEuMQ0KSG9zdDogc2hvcC5leGFtcGxlDQpDb29raWU6IHNpZD1zM3NzMTBuSzl4UTJtVjc7IGxhbmc9ZW4NCkF1dGhvcml6YXRpb246IEN1c3RvbSB6Wjl5WTh4WDd3VzYNCg0K</request>
  <response base64="true">SFRUUC8xLjEgMjAwIE9LDQpTZXQtQ29va2llOiBzaWQ9czNzczEwbks5eFEybVY3OyBQYXRoPS8NCg0KPGI+cHJvYmU8L2I+IGZvciBzM3NzMTBuSzl4UTJtVjc=</response>
 </requestresponse>
</issue></issues>
