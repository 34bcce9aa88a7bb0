<?php
/**
 * Plugin Name: Quillcache (fictional demo)
 * Version: 2.1.0
 * Description: Keeps rendered pages for signed-out visitors.
 *
 * FICTIONAL and DELIBERATELY FLAWED demo code. Never install it on a real site.
 */

defined( 'ABSPATH' ) || exit;

require_once __DIR__ . '/includes/class-logger.php';

final class Quillcache {

	const LIFETIME = 600;

	/** @var Quillcache_Logger */
	private $logger;

	public function __construct( Quillcache_Logger $logger ) {
		$this->logger = $logger;
	}

	/** Only plain page views by signed-out visitors are shared. */
	private function is_cacheable() {
		if ( is_user_logged_in() || is_search() || is_404() || is_feed() ) {
			return false;
		}
		return 'GET' === $_SERVER['REQUEST_METHOD'] && empty( $_GET );
	}

	private function key() {
		$generation = (int) get_option( 'quillcache_generation', 1 );
		return 'quillcache_' . md5( $generation . $_SERVER['REQUEST_URI'] );
	}

	public function serve_or_record() {
		if ( ! $this->is_cacheable() ) {
			$this->logger->request( 'bypass' );
			return;
		}
		$page = get_transient( $this->key() );
		if ( false !== $page ) {
			$this->logger->request( 'hit' );
			header( 'X-Quillcache: hit' );
			echo $page;
			exit;
		}
		$this->logger->request( 'miss' );
		ob_start( array( $this, 'store' ) );
	}

	public function store( $page ) {
		if ( 200 === http_response_code() && '' !== $page ) {
			set_transient( $this->key(), $page, self::LIFETIME );
		}
		return $page;
	}

	/** A new generation orphans every stored page; the transients expire by themselves. */
	public function purge() {
		$generation = (int) get_option( 'quillcache_generation', 1 );
		update_option( 'quillcache_generation', $generation + 1 );
		$this->logger->write( 'purged generation ' . $generation );
	}

	public function add_menu() {
		add_management_page( 'Quillcache', 'Quillcache', 'manage_options', 'quillcache', array( $this, 'render_page' ) );
	}

	public function render_page() {
		$download = wp_nonce_url( admin_url( 'admin-post.php?action=quillcache_download' ), 'quillcache_download' );
		printf(
			'<div class="wrap"><h1>Quillcache</h1><p>The debug log holds %s.</p>',
			esc_html( size_format( $this->logger->size() ) )
		);
		printf(
			'<p><a href="%s">View the log</a> | <a href="%s">Download it</a></p></div>',
			esc_url( admin_url( 'tools.php?page=quillcache&quillcache_action=view_log' ) ),
			esc_url( $download )
		);
	}

	public function add_toolbar_item( $toolbar ) {
		if ( ! current_user_can( 'manage_options' ) ) {
			return;
		}
		$toolbar->add_node(
			array(
				'id'	=> 'quillcache',
				'title' => 'Quillcache',
				'href'  => admin_url( 'tools.php?page=quillcache' ),
			)
		);
	}

	public function register() {
		add_action( 'template_redirect', array( $this, 'serve_or_record' ), 0 );
		add_action( 'save_post', array( $this, 'purge' ) );
		add_action( 'switch_theme', array( $this, 'purge' ) );
		add_action( 'admin_menu', array( $this, 'add_menu' ) );
		add_action( 'admin_bar_menu', array( $this, 'add_toolbar_item' ), 90 );
		add_action( 'admin_post_quillcache_download', array( $this->logger, 'download' ) );

		// Early, so that the log is sent before the admin page prints its header.
		add_action( 'init', array( $this, 'handle_tools' ) );
	}

	/** Runs the links on the Tools page. */
	public function handle_tools() {
		if ( ! is_admin() || empty( $_GET['quillcache_action'] ) ) {
			return;
		}
		if ( 'view_log' === $_GET['quillcache_action'] ) {
			$this->logger->show();
		}
	}
}

( new Quillcache( new Quillcache_Logger() ) )->register();
