<?php
/**
 * Plugin Name: Order Lookup (fictional)
 */

add_action( 'wp_ajax_nopriv_order_lookup', 'order_lookup' );

function order_lookup() {
	global $wpdb;
	$id   = $_GET['id'];
	$rows = $wpdb->get_results( "SELECT * FROM {$wpdb->prefix}orders WHERE id = $id" );
	wp_send_json( $rows );
}
