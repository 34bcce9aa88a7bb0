<?php
/**
 * Plugin Name: Tidepool Forms (fictional demo)
 * Version: 1.4.2
 * Description: A contact form, with an inbox in the dashboard.
 *
 * FICTIONAL and DELIBERATELY FLAWED demo code. Never install it on a real site.
 */

defined( 'ABSPATH' ) || exit;

require_once __DIR__ . '/includes/entries.php';
require_once __DIR__ . '/includes/ajax.php';
require_once __DIR__ . '/vendor/sheetsmith/sheetsmith.php';

add_shortcode( 'tidepool_form', 'tidepool_render_form' );
add_action( 'admin_post_tidepool_submit', 'tidepool_submit' );
add_action( 'admin_post_nopriv_tidepool_submit', 'tidepool_submit' );
add_action( 'admin_footer', 'tidepool_print_settings' );

function tidepool_render_form( $attributes ) {
	$attributes = shortcode_atts( array( 'heading' => 'Write to us' ), $attributes );
	$heading	= esc_html( $attributes['heading'] );
	ob_start();
	include __DIR__ . '/templates/form.php';
	return ob_get_clean();
}

/** The inbox's script reads these. */
function tidepool_print_settings() {
	$settings = array( 'nonce' => wp_create_nonce( 'tidepool_inbox' ) );
	printf( '<script>var tidepool = %s;</script>', wp_json_encode( $settings ) );
}
