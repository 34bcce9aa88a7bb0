<?php
/**
 * Stores what visitors send.
 *
 * FICTIONAL and DELIBERATELY FLAWED demo code. Never install it on a real site.
 */

defined( 'ABSPATH' ) || exit;

function tidepool_entries() {
	return get_option( 'tidepool_entries', array() );
}

function tidepool_submit() {
	$entries   = tidepool_entries();
	$entries[] = array(
		'email'   => sanitize_email( wp_unslash( $_POST['email'] ?? '' ) ),
		'message' => sanitize_textarea_field( wp_unslash( $_POST['message'] ?? '' ) ),
	);
	update_option( 'tidepool_entries', array_slice( $entries, -500 ), false );
	wp_safe_redirect( home_url( '/?tidepool=sent' ) );
	exit;
}

function tidepool_remove_entry( $number ) {
	$entries = tidepool_entries();
	unset( $entries[ $number ] );
	update_option( 'tidepool_entries', array_values( $entries ), false );
}
