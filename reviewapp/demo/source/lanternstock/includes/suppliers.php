<?php
/**
 * The suppliers whose feeds can be imported.
 *
 * FICTIONAL and DELIBERATELY FLAWED demo code. Never install it on a real site.
 */

defined( 'ABSPATH' ) || exit;

function lanternstock_feed_address( $supplier ) {
	$feeds = array(
		'wicks' => 'https://wicks.example/stock.json',
		'glass' => 'https://glass.example/feeds/levels.json',
	);
	if ( ! is_string( $supplier ) || ! isset( $feeds[ $supplier ] ) ) {
		wp_die( 'Unknown supplier.', '', array( 'response' => 400 ) );
	}
	return $feeds[ $supplier ];
}
