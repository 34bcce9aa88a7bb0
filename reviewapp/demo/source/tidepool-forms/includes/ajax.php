<?php
/**
 * The inbox's requests.
 *
 * FICTIONAL and DELIBERATELY FLAWED demo code. Never install it on a real site.
 */

defined( 'ABSPATH' ) || exit;

add_action( 'wp_ajax_tidepool_export', 'tidepool_export' );
add_action( 'wp_ajax_tidepool_delete', 'tidepool_delete' );

function tidepool_export() {
	check_ajax_referer( 'tidepool_inbox', 'nonce' );
	$csv = Sheetsmith::to_csv( tidepool_entries() );
	wp_send_json_success( array( 'csv' => $csv ) );
}

function tidepool_delete() {
	check_ajax_referer( 'tidepool_inbox', 'nonce' );
	if ( ! current_user_can( 'manage_options' ) ) {
		wp_send_json_error( 'You are not allowed to delete entries.', 403 );
	}
	tidepool_remove_entry( absint( $_POST['entry'] ?? 0 ) );
	wp_send_json_success();
}
