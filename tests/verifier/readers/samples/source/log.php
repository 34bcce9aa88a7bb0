<?php
add_action('wp_ajax_log', 'show_log');
function show_log() {
    $path = $_GET['file'];
    readfile($path);
}
