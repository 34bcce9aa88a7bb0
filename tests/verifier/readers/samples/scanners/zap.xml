<?xml version="1.0"?>
<OWASPZAPReport version="2.16.1"><site name="https://shop.example"><alerts><alertitem>
 <pluginid>40012</pluginid><alertRef>40012</alertRef><name>Reflected XSS</name><riskcode>3</riskcode><confidence>2</confidence>
 <desc>&lt;p&gt;Input is reflected.&lt;/p&gt;</desc><solution>Escape it.</solution><cweid>79</cweid>
 <instances><instance>
  <uri>https://shop.example/search?q=probe</uri><method>GET</method><param>q</param><attack>probe</attack><evidence>&lt;b&gt;probe&lt;/b&gt;</evidence>
  <requestheader>GET /search?q=probe HTTP/1.1
Host: shop.example
Cookie: sid=s3ss10nK9xQ2mV7; lang=en
Authorization: Custom zZ9yY8xX7wW6</requestheader><requestbody/>
  <responseheader>HTTP/1.1 200 OK
Set-Cookie: sid=s3ss10nK9xQ2mV7; Path=/</responseheader><responsebody>&lt;b&gt;probe&lt;/b&gt; for s3ss10nK9xQ2mV7</responsebody>
 </instance></instances>
</alertitem></alerts></site></OWASPZAPReport>
