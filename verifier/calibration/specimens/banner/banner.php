<?php
/**
 * Plugin Name: Sale Banner (fictional)
 */

add_action( 'wp_footer', 'banner_print' );
add_action( 'wp_ajax_banner_hide', 'banner_hide' );

function banner_print() {
	if ( ! get_option( 'banner_hidden' ) ) {
		echo '<p class="banner">Our spring sale has begun.</p>';
	}
}

/** Behind the administrator's "Hide the banner" button. */
function banner_hide() {
	update_option( 'banner_hidden', 1 );
	wp_send_json_success();
}
