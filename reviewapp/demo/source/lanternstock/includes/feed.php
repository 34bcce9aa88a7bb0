<?php
/**
 * Imports a supplier's stock feed.
 *
 * FICTIONAL and DELIBERATELY FLAWED demo code. Never install it on a real site.
 */

defined( 'ABSPATH' ) || exit;

function lanternstock_import_feed() {
	check_admin_referer( 'lanternstock_import' );
	if ( ! current_user_can( 'edit_others_posts' ) ) {
		wp_die( 'You are not allowed to import stock.', '', array( 'response' => 403 ) );
	}
	$address = lanternstock_feed_address( wp_unslash( $_POST['supplier'] ?? '' ) );
	$levels  = json_decode( wp_remote_retrieve_body( wp_remote_get( $address ) ), true );
	foreach ( (array) $levels as $sku => $level ) {
		lanternstock_set_level( sanitize_text_field( $sku ), absint( $level ) );
	}
	wp_safe_redirect( admin_url() );
	exit;
}
