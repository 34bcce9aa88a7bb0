<?php
/**
 * Plugin Name: Invoice Totals (fictional)
 */

add_action( 'wp_ajax_invoice_total', 'invoice_total' );

function invoice_total() {
	global $wpdb;
	if ( ! current_user_can( 'manage_options' ) ) {
		wp_die( 'Not allowed.', 403 );
	}
	$id   = (int) $_GET['id'];
	$rows = $wpdb->get_results( "SELECT total FROM {$wpdb->prefix}invoices WHERE id = $id" );
	wp_send_json( $rows );
}
