<?php
/**
 * Plugin Name: Lanternstock (fictional demo)
 * Version: 0.8.0
 * Description: Takes stock levels from the warehouse.
 *
 * FICTIONAL and DELIBERATELY FLAWED demo code. Never install it on a real site.
 */

defined( 'ABSPATH' ) || exit;

require_once __DIR__ . '/includes/rest.php';
require_once __DIR__ . '/includes/feed.php';
require_once __DIR__ . '/includes/suppliers.php';

add_action( 'rest_api_init', 'lanternstock_routes' );
add_action( 'admin_post_lanternstock_import', 'lanternstock_import_feed' );

function lanternstock_set_level( $sku, $level ) {
	$levels		 = get_option( 'lanternstock_levels', array() );
	$levels[ $sku ] = $level;
	update_option( 'lanternstock_levels', $levels, false );
}
