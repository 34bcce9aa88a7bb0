<?php
/**
 * The contact form.
 *
 * FICTIONAL and DELIBERATELY FLAWED demo code. Never install it on a real site.
 */

defined( 'ABSPATH' ) || exit;
?>
<form class="tidepool" method="post" action="<?php echo esc_url( admin_url( 'admin-post.php' ) ); ?>">
	<h2><?php echo $heading; ?></h2>
	<input type="hidden" name="action" value="tidepool_submit">
	<p><label>E-mail <input type="email" name="email" required></label></p>
	<p><label>Message <textarea name="message" required></textarea></label></p>
	<p><button>Send</button></p>
</form>
